#!/bin/sh
# Made register.db and answers.txtar. Once format 1 is released they never change:
# this only says what is in them, and is a start for the next format's.
set -eu
cd "$(dirname "$0")"
[ ! -e register.db ] || { echo "register.db is frozen" >&2; exit 1; }
export ASOF_DB=register.db ASOF_BY=clerk
write() { asof "$@" -q > /dev/null; }
last_commit() { asof log --fields "$1" -o csv -q | tail -n 1; }

write import houses.csv --recorded-at 2021 --event-id first-load --reason migration
awk 'BEGIN { print "id,valid_at,owner,value"; for (i = 0; i < 300; i++) print "plot-" i ",2020-01-01,owner " i % 7 "," i * 37 % 1000 }' |
  write import - --type plot --recorded-at 2021
write register mill owner=Claes value=1.10 'tags:=["é",{"a":null}]' --valid-at 1600 --recorded-at 2021-02
write register mill value=12345678901234567890 --valid-at 2021 --recorded-at 2021-03 --event-type sale --event-id sale-1
write amend mill owner=Dekker --recorded-at 2021-04
write recreate mill owner=Aal value=7 --valid-at 1500 --recorded-at 2021-05
write recreate mill note=vacant --valid-at 1550 --until 2022 --recorded-at 2021-06
write register dike --data '{"owner":"Bos","value":null}' --replace --valid-at 2023 --recorded-at 2021-07
write register dike note=listed --valid-at 2024 --until forever --recorded-at 2021-08
write projection set bill --jq 'select(.value) | {owner, tax: .value}'
echo '{"required": ["owner"]}' | write schema set -
write index add owner,-value --type plot
write index add note
write index drop note
write index add tax --projection bill
write recreate --steps - --event-type repair --reason 'wrong date' <<'END'
{"id": "dike", "valid_at": "2020", "move_to": "2019", "event_type": "transfer"}
{"id": "plot-1", "type": "plot", "valid_at": "2020", "retract": true}
{"id": "lock", "valid_at": "2020", "op": "amend", "data": {"value": 3}}
END
write register lock --end --valid-at 2023
printf 'id,level\nbolt,5\nnut,2\npin,1\n' | write import - --type stock --sync --valid-at 2024-02
printf 'id,level\nbolt,5\nnut,3\n' | write import - --type stock --sync --valid-at 2024-03
write recreate bolt level=4 --type stock --valid-at 2024-02-15
write import - --type growth --sync --valid-col quarter <<'END'
id,quarter,recorded_at,percent
west,2020-01,2020-05-01,1.5
west,2019-10,2020-05-01,0.2
west,2020-01,2020-08-01,1.7
END
printf 'id,valid_from,valid_to,rent\nbarn,2020,2021,90\nbarn,2022,,95\n' | write import - --type lease
printf 'id,s,from,to\n1,open,2020,2021\n1,paid,2021,2022\n' | write import - --type order --system-versioned from,to
write register dike value=-1 wrong=true --valid-at 2025
early=$(last_commit projected_at)
write revert "$(last_commit commit)"
write projection set bill --jq 'select(.value) | {owner, tax: (.value * 2)}'
late=$(last_commit projected_at)

answer() {
  echo "-- $* --"
  asof "$@" -q
}
{
  for pin in "$early" "$late"; do
    set -- --projected-at "$pin"
    answer query --meta -o jsonl "$@"
    answer query --projection bill --sort -tax -o csv "$@"
    answer history --revisions --projection bill -o csv "$@"
    answer info -o json "$@"
  done
  answer query --valid-at 1950 --recorded-at 2021-05 "$@"
  answer query --type plot --where 'value<30' --tz Europe/Amsterdam -o json "$@"
  answer query --batch questions.csv -o csv "$@"
  answer page --type plot --sort owner,-value --size 4 -o json "$@"
  cursor=$(asof page --type plot --sort owner,-value --size 4 -o json "$@" | sed -n 's/.*"next_cursor":"\([^"]*\)".*/\1/p')
  answer page --cursor "$cursor" -o json
  answer page --snapshots --size 3 -o jsonl "$@"
  for type in default stock growth lease order; do
    answer history --type $type -o csv "$@"
    answer snapshots --type $type -o jsonl "$@"
  done
  answer history --changes mill "$@"
  answer history --revisions --type growth "$@"
  answer diff --from-valid-at 1800 -o csv "$@"
  answer blame mill "$@"
  answer timeline mill "$@"
  answer timeline dike --svg - "$@"
  answer sql @totals.sql -o csv "$@"
  answer export - "$@"
  answer log -o jsonl "$@"
  answer index list --type plot "$@"
  answer projection history bill "$@"
  answer schema show "$@"
} > answers.txtar

# The second log repeats a row of the first, and format 1 does not say so.
printf 'id,valid_at,v\na,2020,1\n' | write import - --db logs.db --recorded-at 2021
printf 'id,valid_at,v\na,2020,1\nb,2020,2\n' | write import - --db logs.db

#!/bin/sh
# Made register.db, the receipts and answers.txtar, with all that format 2 adds to format 1.
# They never change: this only says what is in them.
set -eu
cd "$(dirname "$0")"
[ ! -e register.db ] || { echo "register.db is frozen" >&2; exit 1; }
export ASOF_DB=register.db ASOF_BY=clerk
write() { asof "$@" -q > /dev/null; }
last_commit() { asof log --fields "$1" -o csv -q | tail -n 1; }

# 1 to 5: a job with constraints, linked projections, and one event on three entities.
write apply - --recorded-at 2020 --event-id first-job <<'END'
import people.csv --type person --valid-at 2020
import houses.csv --type house --valid-at 2020
constraint add --type house --ref owner=person
constraint add --type person --unique name
END
write projection set card --type house --lookup who=person:owner --jq '{owner, name: $who.name, value}'
write projection set wealth --type person --gather held=card:owner --jq '{name, total: ([$held[].value] | add // 0)}'
write apply - --recorded-at 2022 --event-type transfer --event-id deed-1 <<'END'
register h1 --type house owner=p3 --valid-at 2022
register p3 --type person name=Koster --valid-at 2022 --reason newcomer
register p1 --type person --end --valid-at 2022
END
write constraint drop --type person --unique name
write query --projection wealth --receipt wealth.json
early=$(last_commit projected_at)

# 6 to 10: a late write, a revert of an earlier commit, its own revert, and a conversion.
write register h2 --type house value=150 --valid-at 2021 --recorded-at 2021 --late
write amend p2 --type person name=Janssen
write revert 6
write revert 8
write amend --type house --where 'value>200' --jq '{value: (.value * 1000)}'

# 11 to 17: dumps out of order, with changes that hold through them.
dump() { printf "id,level,bin\\n$1" | write import - --type stock --sync --valid-at "$2" --recorded-at "$2" --late; }
dump 'bolt,5,A\nnut,2,B\npin,1,C\n' 2024-01
dump 'bolt,5,A\nnut,3,B\npin,1,C\n' 2024-03
dump 'bolt,5,A\nnut,3,B\n' 2024-04
dump 'bolt,5,A\nnut,9,B\npin,1,C\n' 2024-02
write amend bolt --type stock bin=Z
write recreate nut --type stock note=counted --valid-at 2024-01-15 --until forever
write recreate --steps - --type stock --event-type repair <<'END'
{"id": "pin", "valid_at": "2024-01-10", "data": {"level": 0}, "until": "2024-01-20"}
{"id": "bolt", "valid_at": "2023", "data": {"level": 1}}
END

# 18 to 22: a log with its own event ids that is told again, nested periods, vintages, and a table with both kinds of period.
log() { printf 'id,valid_at,event,price\nx,2020,e1,1.10\nx,2021,e2,1.10\n%b' "$1" | write import - --type price --event-id-col event; }
log ''
log 'y,2021,e3,12345678901234567890\n'
printf 'id,valid_from,valid_to,rent\nbarn,2020,2024,90\nbarn,2021,2022,0\n' | write import - --type lease
write import - --type growth --sync --valid-col quarter <<'END'
id,quarter,recorded_at,percent
west,2020-01,2020-05-01,1.5
west,2019-10,2020-05-01,0.2
west,2020-01,2020-08-01,1.7
west,2020-01,2020-11-01,1.7
END
write import - --type building --valid-col begin --until-col end --recorded-col reg --recorded-until-col dereg <<'END'
id,begin,end,reg,dereg,use
b1,2020-01-01,,2020-01-05,2020-04-01,shop
b1,2020-01-01,2020-03-01,2020-04-01,,shop
b1,2020-03-01,,2020-04-01,,home
END

# 23 and 24: enough entities for a tree to have its second level.
plots() { awk -v step="$1" 'BEGIN { print "id,value"; for (i = 0; i < 1800; i += step) printf "%0160d,%d\n", i, i * 37 % 1000 + step }'; }
plots 1 | write import - --type plot --valid-at 2020
plots 50 | write import - --type plot --valid-at 2021
late=$(last_commit projected_at)

answer() {
  echo "-- $* --"
  asof "$@" -q
}
{
  for pin in "$early" "$late"; do
    set -- --projected-at "$pin"
    answer query --projection card --meta -o jsonl "$@"
    answer history --revisions --projection wealth -o csv "$@"
    answer constraint list -o csv "$@"
    answer info -o json "$@"
  done
  for type in house stock price lease growth building; do
    answer history --revisions --type $type -o csv "$@"
    answer snapshots --type $type -o jsonl "$@"
    answer events --type $type -o jsonl "$@"
  done
  answer history --type stock "$@"
  answer history --releases --type growth -o csv "$@"
  answer query --type plot --where 'value>995' --fields _valid_at,value -o csv "$@"
  answer query --type plot --where _valid_at=2021 --fields value -o csv "$@"
  answer diff --type stock --from-valid-at 2024-01 -o csv "$@"
  answer blame p3 --projection wealth "$@"
  answer blame nut --type stock "$@"
  answer plot west percent --type growth "$@"
  answer sql @totals.sql -o csv "$@"
  answer export - --type house "$@"
  answer log -o jsonl "$@"
  answer replay wealth.json
} > answers.txtar

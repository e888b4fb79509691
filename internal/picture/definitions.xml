<style>
text{font:13px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
.title{font-size:18px;font-weight:600}
.name{font-weight:600}
.operation{font-size:12px;font-weight:600}
.small{font-size:11px}
.mono{font:12px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.changed{font-weight:700}
.middle{text-anchor:middle}
.right{text-anchor:end}
.axis{fill:none;stroke-linecap:round;stroke-linejoin:round}
.cell{stroke-linejoin:round}
g:hover>.cell{stroke-width:2.5}
.cell.cell.hatched,.cell.cell.ended{fill:url(#hatch)}
.page{fill:#ffffff}text{fill:#1f2328}.soft{fill:#59636e}.axis{stroke:#59636e}#hatch rect{fill:#eef0f3}#hatch path{stroke:#d5dae0}
#newToInsert,text.newToInsert{fill:#007a59}.cell.newToInsert{stroke:#007a59;fill:#d3f0e5}
#updateToAppend,text.updateToAppend{fill:#0068a5}.cell.updateToAppend{stroke:#0068a5;fill:#dbecf9}
#updateToAmend,text.updateToAmend{fill:#946200}.cell.updateToAmend{stroke:#946200;fill:#fdedc4}
#recreateToUpend,text.recreateToUpend{fill:#a2457c}.cell.recreateToUpend{stroke:#a2457c;fill:#f7dfec}
#newToUpend,text.newToUpend{fill:#b44a00}.cell.newToUpend{stroke:#b44a00;fill:#fddcc6}
#ended,text.ended{fill:#59636e}.cell.ended{stroke:#59636e;fill:#eef0f3}
@media (prefers-color-scheme:dark){
.page{fill:#0d1117}text{fill:#e6edf3}.soft{fill:#9aa4af}.axis{stroke:#9aa4af}#hatch rect{fill:#1b212a}#hatch path{stroke:#333c48}
#newToInsert,text.newToInsert{fill:#3fcf9f}.cell.newToInsert{stroke:#3fcf9f;fill:#11382f}
#updateToAppend,text.updateToAppend{fill:#62b8ee}.cell.updateToAppend{stroke:#62b8ee;fill:#15314a}
#updateToAmend,text.updateToAmend{fill:#f0b53c}.cell.updateToAmend{stroke:#f0b53c;fill:#403314}
#recreateToUpend,text.recreateToUpend{fill:#e79bc5}.cell.recreateToUpend{stroke:#e79bc5;fill:#42263c}
#newToUpend,text.newToUpend{fill:#ff9557}.cell.newToUpend{stroke:#ff9557;fill:#4a2815}
#ended,text.ended{fill:#9aa4af}.cell.ended{stroke:#9aa4af;fill:#1b212a}
}
</style>
<defs>
<pattern id="hatch" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="7" height="7"/><path d="M3.5 0v7" stroke-width="1.5"/></pattern>
<path id="newToInsert" d="M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z"/>
<path id="updateToAppend" d="M-4-5.5L5.5 0L-4 5.5z"/>
<path id="updateToAmend" d="M0-6L6 0L0 6L-6 0z"/>
<path id="recreateToUpend" d="M0-5.5L6 4.5H-6z"/>
<path id="newToUpend" d="M-4.5-4.5h9v9h-9z"/>
<path id="ended" d="M-5-3.5L-3.5-5L0-1.5L3.5-5L5-3.5L1.5 0L5 3.5L3.5 5L0 1.5L-3.5 5L-5 3.5L-1.5 0z"/>
</defs>

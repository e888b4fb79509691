<style>
text{font:13px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
.title{font-size:18px;font-weight:600}
.name{font-weight:600}
.mono{font:12px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.middle{text-anchor:middle}
.right{text-anchor:end}
.line{fill:none;stroke-width:1.75;stroke-linejoin:round}
.line:hover{stroke-width:3.5}
.held{stroke-dasharray:2 4}
.line.end{stroke-width:7;stroke-linecap:round}
.page{fill:#ffffff}text{fill:#1f2328}.soft{fill:#59636e}.axis{stroke:#59636e}.grid{stroke:#e3e7eb}
.hue0{stroke:#1f2328}.hue1{stroke:#d55e00}.hue2{stroke:#e69f00}.hue3{stroke:#009e73}.hue4{stroke:#0072b2}.hue5{stroke:#cc79a7}.hue6{stroke:#56b4e9}.hue7{stroke:#8c959f}
@media (prefers-color-scheme:dark){
.page{fill:#0d1117}text{fill:#e6edf3}.soft{fill:#9aa4af}.axis{stroke:#9aa4af}.grid{stroke:#262d36}
.hue0{stroke:#e6edf3}.hue4{stroke:#3d8fe0}
}
</style>

import "bpmn-js/dist/assets/diagram-js.css";
import "bpmn-js/dist/assets/bpmn-js.css";
import "bpmn-js/dist/assets/bpmn-font/css/bpmn.css";
import "diagram-js-minimap/assets/diagram-js-minimap.css";
import "../../static/interlock_designer/editor.css";
import "../../static/interlock_designer/canvas.css";
import "../../static/interlock_designer/properties.css";
import "../../static/interlock_designer/code.css";
import "../../static/interlock_designer/simulation.css";
import { h, render } from "preact";
import { App } from "./editor/app.jsx";
import { Editor } from "./editor/editor.js";

const editor = new Editor(JSON.parse(document.getElementById("editor-config").textContent));
render(h(App, { editor }), document.getElementById("editor"));

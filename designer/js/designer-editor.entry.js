import "bpmn-js/dist/assets/diagram-js.css";
import "bpmn-js/dist/assets/bpmn-js.css";
import "bpmn-js/dist/assets/bpmn-font/css/bpmn.css";
import "diagram-js-minimap/assets/diagram-js-minimap.css";
import "../../static/interlock_designer/editor.css";
import "../../static/interlock_designer/teamwork.css";
import "../../static/interlock_designer/canvas.css";
import "../../static/interlock_designer/properties.css";
import "../../static/interlock_designer/code.css";
import "../../static/interlock_designer/simulation.css";
import "../../static/interlock_designer/forms.css";
import "../../static/interlock_monitor/diagram.css";
import "../../static/interlock_designer/backtests.css";
import "../../static/interlock_designer/sides.css";
import { mount } from "./editor/app.jsx";
import { parts } from "./processes/app.jsx";
import { ProcessEditor } from "./processes/editor.js";

mount(ProcessEditor, parts);

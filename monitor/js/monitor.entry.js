// What every page of the monitor loads.
import "bpmn-js/dist/assets/diagram-js.css";
import "bpmn-js/dist/assets/bpmn-js.css";
import "../../static/interlock_monitor/frame.css";
import "../../static/interlock_monitor/diagram.css";
import "./comments.jsx";
import "./dialogs.js";
import "./finder.js";
import "./live.js";

if (document.querySelector("process-diagram")) import("./diagram.js");

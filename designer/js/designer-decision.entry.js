import "dmn-js/dist/assets/diagram-js.css";
import "dmn-js/dist/assets/dmn-js-shared.css";
import "dmn-js/dist/assets/dmn-js-drd.css";
import "dmn-js/dist/assets/dmn-js-decision-table.css";
import "dmn-js/dist/assets/dmn-js-decision-table-controls.css";
import "dmn-js/dist/assets/dmn-js-literal-expression.css";
import "dmn-js/dist/assets/dmn-js-boxed-expression.css";
import "dmn-js/dist/assets/dmn-js-boxed-expression-controls.css";
import "dmn-js/dist/assets/dmn-font/css/dmn.css";
import "../../static/interlock_designer/editor.css";
import "../../static/interlock_designer/teamwork.css";
import "../../static/interlock_designer/code.css";
import "../../static/interlock_designer/decisions.css";
import "../../static/interlock_designer/backtests.css";
import { parts } from "./decisions/app.jsx";
import { DecisionEditor } from "./decisions/editor.js";
import { mount } from "./editor/app.jsx";

mount(DecisionEditor, parts);

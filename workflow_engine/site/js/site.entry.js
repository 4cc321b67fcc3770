// What every page loads: the visual system and the behaviour that its markup asks for.
import "@fontsource-variable/inter/wght.css";
import "../../../static/interlock/css/tokens.css";
import "../../../static/interlock/css/base.css";
import "../../../static/interlock/css/layout.css";
import "../../../static/interlock/css/controls.css";
import "../../../static/interlock/css/questions.css";
import "../../../static/interlock/css/content.css";
import "../../../static/interlock/css/values.css";
import "../../../static/interlock/css/comments.css";
import "../../../static/interlock/css/overlays.css";
import "../../../static/interlock/css/diagram.css";
import "interlock/answers.js";
import "interlock/behaviours.js";
import "interlock/htmx.js";
import "interlock/tabs.js";
import "interlock/theme.js";
import "interlock/time.js";
import { guardForms } from "interlock/form-keys.js";

guardForms();

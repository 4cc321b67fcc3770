// The list of tasks: selecting several, and working by keyboard.
import "../../static/interlock_monitor/inbox.css";
import "./inbox/keys.js";

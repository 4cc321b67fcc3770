// Puts the tasks that the engine runs, intent tasks among them, in the palette and the menus.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { isCompensation, isIntent } from "../model/elements.js";
import { removeUnusedSettings } from "./remove-unused-settings.js";

const AFTER_BUILT_IN = 500;
const INTENT = {
  label: "Intent task",
  className: "intent-icon",
  description: "Records that a follow-up should happen",
};
const TASKS = { id: "tasks", name: "Tasks" };

const after = (entries, key, added) => {
  const list = Object.entries(entries);
  const index = list.findIndex(([name]) => name === key);
  list.splice(index < 0 ? list.length : index + 1, 0, ...Object.entries(added));
  return Object.fromEntries(list);
};

export class TaskEntries {
  static $inject = ["injector", "palette", "popupMenu", "contextPad"];

  constructor(injector, palette, popupMenu, contextPad) {
    this.injector = injector;
    palette.registerProvider(AFTER_BUILT_IN, { getPaletteEntries: () => (entries) => this.palette(entries) });
    contextPad.registerProvider(AFTER_BUILT_IN, {
      getContextPadEntries: (element) => (entries) => this.contextPad(entries, element),
    });
    const menus = {
      "bpmn-create": this.createMenu,
      "bpmn-append": this.appendMenu,
      "bpmn-replace": this.replaceMenu,
    };
    for (const [id, extend] of Object.entries(menus)) {
      popupMenu.registerProvider(id, AFTER_BUILT_IN, {
        getPopupMenuEntries: (element) => (entries) => extend.call(this, entries, element),
      });
    }
  }

  shape(type) {
    const isOurs = type === "intent";
    const shape = this.injector.get("elementFactory").createShape({ type: isOurs ? "bpmn:SendTask" : type });
    if (isOurs) shape.businessObject.set("interlock:intent", true);
    return shape;
  }

  placing(type, hints) {
    const start = (event) => {
      this.injector.get("popupMenu").close();
      const pointer = event instanceof KeyboardEvent ? this.injector.get("mouse").getLastMoveEvent() : event;
      this.injector.get("create").start(pointer, this.shape(type), hints);
    };
    return { click: start, dragstart: start };
  }

  palette({ "create.data-object": _object, "create.data-store": _store, ...entries }) {
    const group = "activity";
    const entry = (type, className, title) => ({ group, className, title, action: this.placing(type) });
    return after(entries, "create.task", {
      "create.service-task": entry("bpmn:ServiceTask", "bpmn-icon-service-task", "Create service task"),
      "create.user-task": entry("bpmn:UserTask", "bpmn-icon-user-task", "Create user task"),
      "create.intent-task": entry("intent", INTENT.className, "Create intent task"),
    });
  }

  /** A plain task does no work, so user task and service task are offered instead. */
  contextPad(entries, source) {
    if (!entries["append.append-task"] || isCompensation(source)) return entries;
    const action = (type) => this.appending(type, source);
    const entry = (type, className, title) => ({ group: "model", className, title, action: action(type) });
    const { "append.append-task": _plain, ...others } = after(entries, "append.append-task", {
      "append.user-task": entry("bpmn:UserTask", "bpmn-icon-user-task", "Append user task"),
      "append.service-task": entry("bpmn:ServiceTask", "bpmn-icon-service-task", "Append service task"),
    });
    return others;
  }

  appending(type, source) {
    const click = () => this.injector.get("autoPlace").append(source, this.shape(type));
    return { ...this.placing(type, { source }), click };
  }

  createMenu(entries) {
    const entry = { ...INTENT, group: TASKS, action: this.placing("intent") };
    return after(entries, "create-service-task", { "create-intent-task": entry });
  }

  appendMenu(entries, source) {
    if (!entries["append-service-task"]) return entries;
    const entry = { ...INTENT, group: TASKS, action: this.appending("intent", source) };
    return after(entries, "append-service-task", { "append-intent-task": entry });
  }

  replaceMenu(entries, element) {
    if (!is(element, "bpmn:Task")) return entries;
    const wasIntent = isIntent(element);
    const action = () =>
      this.injector.get("batch").run(() => {
        const task = this.injector.get("bpmnReplace").replaceElement(element, { type: "bpmn:SendTask" });
        this.injector.get("modeling").updateProperties(task, { "interlock:intent": !wasIntent || undefined });
        if (!wasIntent) this.injector.get("modeling").updateProperties(task, { messageRef: undefined });
        removeUnusedSettings(this.injector, task);
      });
    const group = Object.values(entries)[0]?.group;
    const added = wasIntent
      ? { "replace-with-send-task": { label: "Send task", className: "bpmn-icon-send", group, action } }
      : { "replace-with-intent-task": { ...INTENT, group, action } };
    return after(entries, "replace-with-service-task", added);
  }
}

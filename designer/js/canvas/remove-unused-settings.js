// When an element changes its kind, this removes the settings that the new kind does not take.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { ATTRIBUTES, appliesTo } from "../model/attributes.js";
import { placeOf } from "../model/places.js";

export function removeUnusedSettings(services, element) {
  const place = placeOf(services, element);
  for (const { element: type, name } of ATTRIBUTES.filter((it) => !appliesTo(element, it))) {
    if (!type) {
      if (name.includes(":") && place.get(name)) place.attribute(name).set(undefined);
    } else if (name && ATTRIBUTES.some((it) => it.element === type && appliesTo(element, it))) {
      // The extension element also holds something that this kind does take.
      place.extension(type).attribute(name).set(undefined);
    } else {
      const list = place.extensions(type);
      for (const object of list.objects()) list.remove(object);
    }
  }
}

export function removeOnReplace({ eventBus, injector }) {
  eventBus.on("commandStack.shape.replace.postExecute", ({ context: { newShape } }) => {
    if (is(newShape, "bpmn:FlowNode")) removeUnusedSettings(injector, newShape);
  });
}

// Keeps the conditions and default flows that bpmn-js drops when a flow is reconnected.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesConditions } from "../model/elements.js";

const AFTER_BUILT_IN = 500;

export function preserveConditions({ eventBus, modeling }) {
  // bpmn-js does not count a complex gateway among the steps whose flows have conditions.
  eventBus.on("commandStack.connection.reconnect.postExecute", ({ context }) => {
    const { connection, oldConditionExpression: conditionExpression } = context;
    if (!conditionExpression || !is(connection.source, "bpmn:ComplexGateway")) return;
    modeling.updateModdleProperties(connection, connection.businessObject, { conditionExpression });
  });
  eventBus.on("commandStack.shape.replace.preExecute", ({ context }) => {
    context.defaultFlow = context.oldShape.businessObject.default;
  });
  eventBus.on("commandStack.shape.replace.postExecuted", ({ context: { newShape, defaultFlow } }) => {
    const { businessObject: object } = newShape;
    if (takesConditions(newShape) && !object.default && object.outgoing?.includes(defaultFlow))
      modeling.updateModdleProperties(newShape, object, { default: defaultFlow });
  });

  // Undoing the move of a default flow clears the default of the step that it was moved to.
  eventBus.on("commandStack.connection.reconnect.revert", ({ context }) => {
    context.newDefault = context.newSource?.businessObject.default;
  });
  eventBus.on("commandStack.connection.reconnect.reverted", AFTER_BUILT_IN, ({ context }) => {
    if (context.newDefault) context.newSource.businessObject.default = context.newDefault;
  });
}

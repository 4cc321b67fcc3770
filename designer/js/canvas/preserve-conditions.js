// Keeps the conditions and default flows that bpmn-js drops when a flow is reconnected.
import { is } from "bpmn-js/lib/util/ModelUtil";
import CommandInterceptor from "diagram-js/lib/command/CommandInterceptor";
import { takesConditions } from "../model/elements.js";

const AFTER_BUILT_IN = 500;

export class PreserveConditions extends CommandInterceptor {
  static $inject = ["eventBus", "modeling"];

  constructor(eventBus, modeling) {
    super(eventBus);
    // bpmn-js does not count a complex gateway among the steps whose flows have conditions.
    this.postExecute("connection.reconnect", ({ context: { connection, oldConditionExpression } }) => {
      if (!oldConditionExpression || !is(connection.source, "bpmn:ComplexGateway")) return;
      const properties = { conditionExpression: oldConditionExpression };
      modeling.updateModdleProperties(connection, connection.businessObject, properties);
    });
    this.preExecute("shape.replace", ({ context }) => {
      context.defaultFlow = context.oldShape.businessObject.default;
    });
    this.postExecuted("shape.replace", ({ context: { newShape, defaultFlow } }) => {
      const { businessObject: object } = newShape;
      if (takesConditions(newShape) && !object.default && object.outgoing?.includes(defaultFlow))
        modeling.updateModdleProperties(newShape, object, { default: defaultFlow });
    });

    // Undoing the move of a default flow clears the default of the step that it was moved to.
    this.revert("connection.reconnect", ({ context }) => {
      context.newDefault = context.newSource?.businessObject.default;
    });
    this.reverted("connection.reconnect", AFTER_BUILT_IN, ({ context: { newSource, newDefault } }) => {
      if (newDefault) newSource.businessObject.default = newDefault;
    });
  }
}

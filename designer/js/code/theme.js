// Syntax colours as classes, so that the style sheet gives them for light and dark.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

export const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.bool, tags.null, tags.function(tags.variableName)], class: "code-keyword" },
    { tag: tags.definition(tags.propertyName), class: "code-key" },
    { tag: tags.string, class: "code-string" },
    { tag: tags.number, class: "code-number" },
    { tag: tags.comment, class: "code-comment" },
  ]),
);

"""XML comments and processing instructions, and the element that each one is about."""

from typing import cast

from lxml import etree

from workflow_engine.definition.bpmn.xml import Element


def comments_in(root: Element) -> list[Element]:
    """Returns them in the order of the file, with those before and after the root."""
    inside = root.iter(etree.Comment, etree.ProcessingInstruction)
    return [*reversed(list(root.itersiblings(preceding=True))), *inside, *root.itersiblings()]


def subject_of(comment: Element) -> Element | None:
    """Returns the element whose line the comment ends, or else the next one, or else its parent."""
    previous = comment.getprevious()
    is_after_element = previous is not None and isinstance(previous.tag, str)
    if is_after_element and "\n" not in (cast(Element, previous).tail or "") and "\n" in (comment.tail or ""):
        return previous
    return next(comment.itersiblings("*"), comment.getparent())


class KeptComments:
    """Notes what the comments of a tree are about, to put them back after its elements have changed."""

    def __init__(self, root: Element) -> None:
        self.root = root
        inside = root.iter(etree.Comment, etree.ProcessingInstruction)
        self.places = [(comment, subject_of(comment), list(comment.iterancestors())) for comment in inside]

    def restore(self) -> None:
        """A comment whose element is gone moves to the end of the nearest element around it."""
        present = set(self.root.iter("*")) if self.places else set()
        for comment, subject, ancestors in self.places:
            if subject is None or subject not in present:
                comment.tail = None
                next(ancestor for ancestor in ancestors if ancestor in present).append(comment)
            elif (comment.tail or "").strip():
                continue  # It stands inside a text, of which the tail is a part.
            elif subject is ancestors[0]:
                subject.append(comment)
            else:
                subject.addprevious(comment)

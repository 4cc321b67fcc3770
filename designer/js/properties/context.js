import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** {editor, element, place}: what the properties panel is showing. */
export const Selected = createContext();
export const useSelected = () => useContext(Selected);

// The survey: see widgets/questionnaire.py.

import { control } from "../common/controls.js";
import { button, counted, fill, h } from "../common/dom.js";
import { Kernel } from "../common/kernel.js";
import { statusLine } from "../common/status.js";
import { Frame } from "../common/theme.js";
import { exhibit } from "./exhibit.js";
import { forming } from "./forming.js";

/** @import { Model } from "../common/kernel.js" */

/** @type {Record<string, number | string>} */
const KEYS = {
  ArrowLeft: 0,
  ArrowRight: 1,
  ArrowDown: "skip",
  s: "skip",
  Backspace: "undo",
  u: "undo",
};
const PATIENCE_MS = 5000;

/** @param {{model: Model, el: HTMLElement}} widget */
export function render({ model, el }) {
  const kernel = new Kernel(model);
  const frame = new Frame(el);
  const words =
    "Python has not confirmed that. If its kernel has stopped, run the survey again: every earlier answer is saved.";
  const silence = h("div", { class: "rv-notice", role: "status", hidden: true }, words);
  let [shownAt, waiting] = [0, false];

  /** @param {number | string} choice a side, "skip" or "undo" */
  const respond = async (choice) => {
    if (waiting) return;
    waiting = true;
    stage.dataset.chosen = String(choice);
    stage.focus({ preventScroll: true }); // so that the keys work after any click
    const timer = setTimeout(() => (silence.hidden = false), PATIENCE_MS);
    const seconds = (performance.now() - shownAt) / 1000;
    await kernel.ask("respond", { number: kernel.get("_card").number, choice, seconds });
    clearTimeout(timer);
    ready();
  };
  const ready = () => {
    [waiting, silence.hidden] = [false, true];
    delete stage.dataset.chosen;
  };

  const prompt = h("div", { class: "rv-prompt" });
  const anchor = h("div", { class: "rv-exhibit rv-anchor" });
  const options = [0, 1].map((side) =>
    h("button", {
      type: "button",
      class: "rv-exhibit rv-option",
      "data-key": side ? "→" : "←",
      // The second half of a double click would answer a question that nobody has read.
      onclick: (/** @type {MouseEvent} */ { detail }) => detail > 1 || respond(side),
    }),
  );
  const undo = button("Undo", () => respond("undo"), { title: "Backspace, or U" });
  const skip = button("Skip", () => respond("skip"), { title: "Down arrow, or S" });
  const saved = h("span", { class: "rv-muted rv-saved" });
  const help = "Question. Left and right arrows answer, down skips, and Backspace undoes.";
  const stage = h(
    "div",
    { class: "rv-question", tabIndex: 0, role: "group", "aria-label": help },
    prompt,
    h("div", { class: "rv-three", "aria-live": "polite" }, anchor, ...options),
    h("div", { class: "rv-under" }, undo, saved, skip),
  );
  stage.onkeydown = (event) => {
    const choice = KEYS[event.key];
    if (choice === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) respond(choice);
  };

  const name = h("input", { type: "text", class: "rv-respondent", maxLength: 200 });
  name.oninput = () => kernel.set("respondent", name.value);
  name.onkeydown = ({ key }) => key !== "Enter" || stage.focus();
  const sight = control(kernel, {
    name: "show_groups",
    kind: "switch",
    help: "Seeing the groups may sway the answers.",
  });
  const foot = h(
    "div",
    { class: "rv-bar" },
    h("label", { class: "rv-control" }, "Respondent", name),
    h("div", { class: "rv-end" }, sight),
  );
  frame.element.classList.add("rv-survey");
  frame.element.append(
    statusLine(kernel, frame.element),
    stage,
    silence,
    foot,
    forming(kernel, frame),
  );

  kernel.watch(["prompt"], () => (prompt.textContent = kernel.get("prompt")));
  kernel.watch(["respondent"], () => (name.value = kernel.get("respondent")));
  kernel.watch(["_card"], () => {
    const card = kernel.get("_card");
    if (!card) return;
    [anchor, ...options].forEach((place, at) => fill(place, exhibit(card.items[at])));
    saved.textContent = `${counted(card.saved, "answer")} in ${card.file}`;
    undo.disabled = !card.undo;
    stage.dataset.number = card.number;
    shownAt = performance.now();
    ready();
  });
  return () => frame.close();
}

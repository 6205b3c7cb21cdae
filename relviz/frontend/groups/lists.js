// Below the pictures: memberships, and the answers that contradict the result.

import { fill, h, percent } from "../common/dom.js";
import { categoryColour } from "../common/theme.js";

/** @import { Scene } from "./viewer.js" */

const MOST_LISTED = 100;

/** A list that stays folded until it is wanted. */
export class List {
  #title = h("span");
  #note = h("span", { class: "rv-muted" });
  #rows = h("div", { class: "rv-rows" });

  /** @param {string} label */
  constructor(label) {
    this.#title.textContent = label;
    const summary = h("summary", {}, this.#title, " ", this.#note);
    this.element = h("details", { class: "rv-list", "aria-label": label }, summary, this.#rows);
  }

  /**
   * @param {string} note
   * @param {number[]} entries
   * @param {(entry: number) => HTMLElement} row
   */
  show(note, entries, row) {
    const rest = entries.length - MOST_LISTED;
    const more = h("div", { class: "rv-muted" }, `and ${rest.toLocaleString("en")} more`);
    this.#note.textContent = note;
    fill(this.#rows, ...entries.slice(0, MOST_LISTED).map(row), rest > 0 && more);
  }
}

/**
 * The memberships of the chosen items, or of all, with the least sure first.
 * @param {List} list
 * @param {Scene} scene
 * @param {string[]} names
 * @param {number[]} chosen
 * @param {(items: number[]) => Record<string, unknown>} pointing makes a row point at items
 */
export function showMemberships(list, { map, memberships }, names, chosen, pointing) {
  const { width, clusters, shares } = memberships;
  const items = chosen.length ? [...chosen] : [...names.keys()];
  items.sort((a, b) => (map.sureness[a] || 2) - (map.sureness[b] || 2));
  const note = chosen.length
    ? `of ${chosen.length.toLocaleString("en")} selected`
    : "least sure first";
  list.show(note, items, (item) => {
    const parts = Array.from({ length: width }, (_, at) => item * width + at).filter(
      (at) => shares[at] >= 0.005,
    );
    const title = parts.map((at) => `cluster ${clusters[at]}: ${percent(shares[at])}`).join(", ");
    const bars = parts.map((at) =>
      h("i", { style: `width:${100 * shares[at]}%;background:${categoryColour(clusters[at])}` }),
    );
    const own = map.clusters[item];
    return h(
      "button",
      { class: "rv-membership", title, ...pointing([item]) },
      h("span", {}, names[item]),
      h("span", { class: "rv-shares" }, ...bars),
      h(
        "span",
        { class: "rv-muted" },
        own < 0 ? "unplaced" : `${percent(map.sureness[item])} in ${own}`,
      ),
    );
  });
}

/**
 * The contradictions that name a chosen item, or all, with the clearest first.
 * @param {List} list
 * @param {Scene} scene
 * @param {string[]} names
 * @param {number[]} chosen
 * @param {(items: number[]) => Record<string, unknown>} pointing
 */
export function showContradictions(list, { map, contradictions }, names, chosen, pointing) {
  const { count, sentence, width, items } = contradictions;
  /** @param {number} answer */
  const named = (answer) => [...items.subarray(answer * width, (answer + 1) * width)];
  const wanted = new Set(chosen);
  const known = items.length / width;
  const answers = [...Array(known).keys()].filter(
    (answer) => !wanted.size || named(answer).some((item) => wanted.has(item)),
  );
  const [all, some] = [count, answers.length].map((n) => n.toLocaleString("en"));
  const share = `${known < count ? "at least " : ""}${some} of ${all} name the selection`;
  const note = !count ? "none" : wanted.size ? share : `${all}, clearest first`;
  list.show(note, answers, (answer) => {
    const words = sentence.split(/\{(\d)\}/).map((part, at) => {
      if (at % 2 === 0) return part;
      const item = named(answer)[Number(part)];
      const style = `border-color:${categoryColour(map.clusters[item])}`;
      return h("b", { style, title: `cluster ${map.clusters[item]}` }, names[item]);
    });
    return h("button", { class: "rv-answer", ...pointing(named(answer)) }, ...words);
  });
}

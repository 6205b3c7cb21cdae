// Play, pause, step and scrub.

import { clamp, h, iconButton } from "../common/dom.js";

/** @import { Kernel } from "../common/kernel.js" */

const SPEEDS = [0.5, 1, 2, 5, 20];

/**
 * @param {Kernel} kernel
 * @param {AbortSignal} closed
 */
export function transport(kernel, closed) {
  const last = () => (kernel.get("_run")?.curve.length ?? 1) - 1;
  /** @param {number} step */
  const go = (step) => {
    kernel.set("playing", false);
    kernel.set("step", clamp(step, 0, last()));
  };
  const toggle = () => {
    if (!kernel.get("playing") && kernel.get("step") >= last()) kernel.set("step", 0);
    kernel.set("playing", !kernel.get("playing"));
  };
  const back = iconButton("Step back", "m10 3-5 5 5 5", () => go(kernel.get("step") - 1));
  const next = iconButton("Step forward", "m6 3 5 5-5 5", () => go(kernel.get("step") + 1));
  const play = iconButton("Play", "", toggle);
  const scrubber = h("input", { type: "range", class: "rv-scrubber", "aria-label": "Step" });
  scrubber.oninput = () => go(scrubber.valueAsNumber);
  scrubber.onkeydown = (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  const place = h("span", { class: "rv-muted rv-place" });
  const speed = h("select", { "aria-label": "Speed", title: "Steps a second" });
  speed.onchange = () => kernel.set("speed", Number(speed.value));

  kernel.watch(["speed"], () => {
    const speeds = [...new Set([...SPEEDS, kernel.get("speed")])].sort((a, b) => a - b);
    speed.replaceChildren(...speeds.map((each) => new Option(`${each}×`, each)));
    speed.value = kernel.get("speed");
  });
  kernel.watch(["playing"], () => {
    const playing = kernel.get("playing");
    play.title = play.ariaLabel = playing ? "Pause" : "Play";
    play
      .querySelector("path")
      ?.setAttribute("d", playing ? "M4 3h2v10H4zm6 0h2v10h-2z" : "M5 3v10l8-5z");
  });
  kernel.watch(["step", "_run"], () => {
    scrubber.max = String(last());
    scrubber.valueAsNumber = kernel.get("step");
    place.textContent = `${scrubber.value} / ${last()}`;
    place.style.minWidth = `${2 * scrubber.max.length + 2}ch`;
  });

  // The next step is asked for only once this one is shown, so a slow kernel builds up no queue.
  let timer = 0;
  kernel.watch(["_frame", "playing", "speed"], () => {
    clearTimeout(timer);
    const index = kernel.get("_frame")?.index;
    if (!kernel.get("playing") || index !== kernel.get("step")) return;
    const advance = () => kernel.set("step", index + 1);
    if (index >= last()) timer = setTimeout(() => kernel.set("playing", false));
    else timer = setTimeout(advance, 1000 / kernel.get("speed"));
  });
  closed.addEventListener("abort", () => clearTimeout(timer));

  play.classList.add("rv-play");
  const buttons = h("div", { class: "rv-joined" }, back, play, next);
  return h("div", { class: "rv-control rv-transport" }, buttons, scrubber, place, speed);
}

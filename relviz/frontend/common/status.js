import { button, h } from "./dom.js";

/** @import { Kernel } from "./kernel.js" */

/**
 * Progress and errors. While Python works, `root` is marked busy, and soon fades its `.rv-fades`.
 * @param {Kernel} kernel
 * @param {HTMLElement} root
 */
export function statusLine(kernel, root) {
  const message = h("span");
  const stop = button("Stop", () => kernel.ask("stop"));
  const progress = h("div", { class: "rv-progress", role: "status" }, message, stop);
  const error = h("div", { class: "rv-error", role: "alert" });
  kernel.watch(["_progress"], () => {
    root.ariaBusy = String(kernel.get("_progress") !== null);
    message.textContent = kernel.get("_progress") || "Working";
  });
  kernel.watch(["_error"], () => (error.textContent = kernel.get("_error")));
  return h("div", { class: "rv-status" }, error, progress);
}

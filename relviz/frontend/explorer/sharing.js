import { button, h } from "../common/dom.js";

/** @import { Kernel } from "../common/kernel.js" */

const FORMATS = { PNG: "png", SVG: "svg", PDF: "pdf", CSV: "csv", Excel: "xlsx", HTML: "html" };

/**
 * Downloads, and the Python that reproduces what is shown.
 * @param {Kernel} kernel
 * @param {HTMLElement} [opener] goes at the end of the line
 */
export function sharing(kernel, opener) {
  /** @param {string} suffix */
  const download = async (suffix) => {
    const bytes = await kernel.ask("download", { suffix });
    if (!bytes) return;
    const href = URL.createObjectURL(new Blob([bytes]));
    h("a", { href, download: `relviz.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const code = h("pre", { hidden: true, tabIndex: 0 });
  const copy = button("Copy Python", () => {
    code.hidden = false;
    getSelection()?.selectAllChildren(code);
    // Where the clipboard is refused, the text is at least selected.
    navigator.clipboard?.writeText(code.textContent ?? "").then(
      () => (copy.textContent = "Copied"),
      () => (copy.textContent = "Press Ctrl+C"),
    );
  });
  copy.onblur = () => (copy.textContent = "Copy Python");
  kernel.watch(["_scene"], () => (code.textContent = kernel.get("_scene")?.code));
  const formats = Object.entries(FORMATS).map(([label, suffix]) =>
    button(label, () => download(suffix)),
  );
  const joined = h("div", { class: "rv-joined" }, ...formats);
  const downloads = h("div", { class: "rv-control rv-downloads" }, "Download", joined);
  return h("div", { class: "rv-bar" }, downloads, copy, opener, code);
}

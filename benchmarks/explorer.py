"""The explorer in JupyterLab and Chromium: slider to repaint, call to picture, and frame rate.

Every time is taken inside the page. The frame rate on `retail` needs RELVIZ_CORPUS.
"""

import os
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import peers
from relviz.datasets import planted_blocks
from tests.browser import hosts

SMALL = "diagonal_blocks(4, (50, 50), density=0.6).relation"  # both methods find its blocks
LARGE = {"shape": (2000, 2000), "k": (10, 8), "ones": 200_000, "contrast": 10}

# What someone would write without the explorer. It calls the same solver.
INTERACTIVE = """
import matplotlib.pyplot as plt
cells, found = small.matrix.toarray(), relviz.decompose(small)
def draw(step):
    result = {solve}
    plt.imshow(cells[result.row_order][:, result.column_order], cmap="Greys")
    plt.show()
ipywidgets.interactive(draw, step=ipywidgets.IntSlider(3, min=1, max=6))
"""
SLIDERS = {
    "detail": ("blocks", "Detail", "found.cut(found.levels[step])"),
    "exponent, solving": (
        "rough",
        "Exponent",
        "relviz.decompose(small, 'rough', exponent=0.14 + step / 50)",
    ),
}

# Resolves at the end of the first frame that shows a new picture.
_PAINTED = """
const painted = () => new Promise((resolve) => {
    const observer = new MutationObserver(async (changes) => {
        const added = changes.flatMap((change) => [...change.addedNodes]);
        const image = added.map((n) => n.querySelector?.("img") ?? n).find((n) => n.decode);
        if (!image && !changes.some((change) => change.attributeName)) return;
        observer.disconnect();
        if (image) await image.decode().then(() => new Promise(requestAnimationFrame));
        setTimeout(resolve);
    });
    const watch = { subtree: true, childList: true, attributeFilter: ["data-axes"] };
    observer.observe(document.querySelector(".jp-Notebook"), watch);
});
"""
_STEP = f"""async (slider, up) => {{
    {_PAINTED}
    const start = performance.now(), done = painted();
    if (slider.stepUp) {{
        slider.stepUp(up ? 1 : -1);
        slider.dispatchEvent(new Event("input"));
    }} else {{
        const key = up ? "ArrowRight" : "ArrowLeft";
        slider.dispatchEvent(new KeyboardEvent("keydown", {{ key }}));
    }}
    await done;
    return performance.now() - start;
}}"""
_CALL = f"""async (source) => {{
    {_PAINTED}
    jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.setSource(source);
    const start = performance.now(), done = painted();
    jupyterapp.commands.execute("notebook:run-cell");
    await done;
    return (performance.now() - start) / 1000;
}}"""
# One wheel event in each frame: in and out again, near the whole matrix, where most is in view.
_ZOOM = """async (canvas, frames) => {
    const { left, top } = canvas.getBoundingClientRect(), start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
        const where = { clientX: left + 300, clientY: top + 250, ctrlKey: true, cancelable: true };
        const deltaY = frame % 60 < 30 ? -3 : 3;
        canvas.dispatchEvent(new WheelEvent("wheel", { ...where, deltaY }));
        await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (performance.now() - start);
}"""
# Keeps moving a mouse button that is already down.
_PAN = """async (canvas, frames) => {
    const { left, top } = canvas.getBoundingClientRect(), start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
        const [x, y] = [Math.cos(frame / 8), Math.sin(frame / 8)].map((part) => 250 + 50 * part);
        const where = { clientX: left + x, clientY: top + y };
        canvas.dispatchEvent(new PointerEvent("pointermove", where));
        await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (performance.now() - start);
}"""


def slider_to_repaint(lab):
    def milliseconds(slider):
        times = []
        for step in range(24):
            lab.page.wait_for_timeout(250)
            times.append(slider.evaluate(_STEP, step % 4 < 2))
        return median(times[4:])

    for name, (method, label, solve) in SLIDERS.items():
        view = lab.show(f"view = relviz.explore(small, {method!r})\nview")
        lab.run("view._sweeper.wait()")
        ours = milliseconds(view.get_by_label(label, exact=True))
        lab.cell(INTERACTIVE.format(solve=solve))
        theirs = milliseconds(lab.page.get_by_role("slider"))
        print(
            f"200 × 200, {name}: {ours:.0f} ms from slider to repaint; interactive with imshow "
            f"{theirs:.0f} ms; {theirs / ours:.1f} times faster (target 3)"
        )


def call_to_picture(lab):
    lab.run(f"large = planted_blocks(**{LARGE}).relation.to_frame()")
    times = []
    for _ in range(5):
        lab.cell("ipywidgets.Widget.close_all()")
        times.append(lab.page.evaluate(_CALL, "relviz.explore(large)"))
    cells = planted_blocks(**LARGE).relation.matrix.toarray().astype("int8")
    python = peers.environment("seaborn", "seaborn==0.13.2", "scipy")  # fastcluster was slower here
    theirs = peers.run(python, "seaborn_clustermap.py", cells=cells).seconds
    print(
        f"2000 × 2000: {median(times):.2f} s from call to first picture; seaborn.clustermap "
        f"{theirs:.1f} s, before any browser; {theirs / median(times):.1f} times faster (target 10)"
    )


def frame_rates(lab, traffic, data):
    """Frames a second while zooming and panning, and the widget messages that they caused."""
    lab.run(f"data = {data}; view = relviz.explore(data)")
    canvas = hosts.Canvas(lab.show("view"))
    x, y = canvas.point(100, 100)
    lab.page.wait_for_timeout(1000)
    traffic.clear()
    zoom = canvas.element.evaluate(_ZOOM, 240)
    canvas.element.press("+")
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    pan = canvas.element.evaluate(_PAN, 240)
    lab.page.mouse.up()
    return zoom, pan, len(traffic)


def smoothness(lab, traffic):
    if not os.environ.get("RELVIZ_CORPUS"):
        print("retail: skipped, because RELVIZ_CORPUS is not set")
        return
    path = Path(os.environ["RELVIZ_CORPUS"]).resolve() / "relations/retail.mtx.gz"
    small = frame_rates(lab, traffic, "small")
    huge = frame_rates(lab, traffic, f"relviz.read({str(path)!r})")
    for at, gesture in enumerate(("zoom", "pan")):
        print(
            f"retail, {gesture}: {huge[at]:.0f} frames a second; 200 × 200 has {small[at]:.0f}; "
            f"a factor of {small[at] / huge[at]:.2f} (target 2 at most)"
        )
    size = lab.value("sum(part.nbytes for part in view._cells['ones'].values())")
    ones = lab.value("data.matrix.nnz")
    print(f"retail: {huge[2]} messages to the kernel meanwhile; {size / ones:.1f} bytes sent a one")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        hosts.launched_chromium() as browser,
        hosts.jupyter_server(Path(folder)) as server,
        # Without animation, the first frame that is timed is the finished picture.
        hosts.opened_page(browser, reduced_motion="reduce") as page,
    ):
        traffic = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda f: traffic.append(f)))
        lab = hosts.Notebook(page, server, Path(folder))
        lab.run(f"from relviz.datasets import *; small = {SMALL}")
        slider_to_repaint(lab)
        call_to_picture(lab)
        smoothness(lab, traffic)


if __name__ == "__main__":
    main()

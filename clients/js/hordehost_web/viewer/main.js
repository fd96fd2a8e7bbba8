import { App } from "./app.js";
import { byId, render } from "./dom.js";
import { Entrance } from "./panels/entrance.js";
import { overlay } from "./panels/overlay.js";
import { readout } from "./panels/readout.js";
import { topBar } from "./panels/top.js";
import { loadSite } from "./site.js";

const PAINT_INTERVAL_MS = 200;

const app = new App(await loadSite(), /** @type {HTMLCanvasElement} */ (byId("map")));
const entrance = new Entrance(app);

/** The panels. The map has a faster loop of its own. */
function paint() {
  const { visit, admin } = app;
  render(byId("top"), topBar(app));
  render(byId("readout"), visit ? readout(visit, app.map) : []);
  render(byId("overlay"), visit ? overlay(app, visit) : [entrance.view()]);
  render(byId("admin"), visit && admin ? admin.view(app, visit) : []);
  document.body.classList.toggle("playing", app.controls.seat !== null);
}

setInterval(paint, PAINT_INTERVAL_MS);
for (const type of ["click", "input", "change", "submit"]) addEventListener(type, paint);
// After a click, the keys are for the game again, and Space does not press the button once more.
addEventListener("click", ({ target, detail }) => {
  if (detail && target instanceof HTMLElement) target.closest("button")?.blur();
});
paint();
await entrance.open();

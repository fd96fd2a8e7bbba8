import { AdminPanel } from "./admin/admin-panel.js";
import { App } from "./app.js";
import { byId, render } from "./dom.js";
import { JoinDialog } from "./panels/join-dialog.js";
import { overlay } from "./panels/overlay.js";
import { readout } from "./panels/readout.js";
import { topBar } from "./panels/top.js";
import { loadSite } from "./site.js";

const PAINT_INTERVAL_MS = 100;

const app = new App(await loadSite(), /** @type {HTMLCanvasElement} */ (byId("map")));
const joinDialog = new JoinDialog(app);
const adminPanel = app.admin && new AdminPanel(app.admin);
app.onSession = (session) => adminPanel?.setSession(session);

/** The panels. The map has a faster loop of its own. */
function paint() {
  const { session, isImmersed } = app;
  const hasPanels = session && !isImmersed;
  render(byId("top"), topBar(app));
  render(byId("readout"), hasPanels ? readout(session, app.map) : []);
  render(byId("overlay"), session ? overlay(app, session) : [joinDialog.view()]);
  render(byId("admin"), hasPanels && adminPanel ? adminPanel.view(app, session) : []);
  document.body.classList.toggle("playing", app.input.seat !== null);
  document.body.classList.toggle("immersed", isImmersed);
}

setInterval(paint, PAINT_INTERVAL_MS);
for (const type of ["click", "input", "change", "submit"]) addEventListener(type, paint);
// After a click, the keys are for the game again, and Space does not press the button once more.
addEventListener("click", ({ target, detail }) => {
  if (detail && target instanceof HTMLElement) target.closest("button")?.blur();
});
paint();
await joinDialog.open();

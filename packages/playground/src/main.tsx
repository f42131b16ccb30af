import { render } from "preact";
import { connect } from "./state/session.ts";
import { followAddress, openFile } from "./state/workspace.ts";
import { App } from "./views/app.tsx";
import { onShortcut } from "./views/toolbar.tsx";

function onFileDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop" && event.dataTransfer.files.length > 0) openFile(event.dataTransfer.files[0]);
}

followAddress().then(() => {
  connect();
  render(<App />, document.body);
  addEventListener("hashchange", followAddress);
  addEventListener("keydown", onShortcut, { capture: true });
  addEventListener("dragover", onFileDrag, { capture: true });
  addEventListener("drop", onFileDrag, { capture: true });
});

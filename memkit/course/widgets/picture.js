// The browser's half of picture.py.
const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

function initialize({ model }) {
  function keep() {
    const data = model.get("picture");
    if (!data["text/html"]) return; // The widget has not been shown yet.
    // Only JupyterLab's widget manager has a notebook. Elsewhere, display updates do this job.
    for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
      for (let index = 1; index < (outputs?.length ?? 0); index++) {
        if (outputs.get(index - 1).data[WIDGET_VIEW]?.model_id !== model.get("widget_id")) continue;
        const html = outputs.get(index).data["text/html"];
        if (html?.includes('class="memkit-still"') && html !== data["text/html"]) {
          outputs.set(index, { output_type: "display_data", data, metadata: {} });
        }
      }
    }
  }

  model.on("change:picture", keep);
  keep(); // The file may be older than the last turn.
}

export default { initialize };

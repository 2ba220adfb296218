const INDICES = ["Continuity", "Smoothness", "Thinness", "Localization", "Detection", "Noisiness"];
const PLACES = ["Best", "2nd", "3rd", "4th"];
const RIVALS = { default: "the default weights", pratt: "Pratt's measure", kitchen_rosenfeld: "Kitchen and Rosenfeld's" };
const METHODS = {
  threshold: ["Slide until the edge looks best", "Use ← and →, or drag.", "more edges", "fewer edges"],
  relative: ["Pick the maps from best to worst", "Click them, or press their numbers. Pick one again to take it back."],
  absolute: ["How good is this edge?", "Use ← and →, or 1 to 9 for 10 to 90 and 0 for 100.", "useless", "perfect"],
};
const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const slider = byId("slider");

let state = null;
let order = [];
let zoomSteps = 0;
let busy = false;

function make(tag, className, properties = {}) {
  return Object.assign(document.createElement(tag), { className }, properties);
}

function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ token, ...query })}`;
}

// The page moves on only when the server has answered, and the server answers only once the grade is on disk.
async function request(path, query, body, then = show) {
  if (busy) return;
  busy = true;
  let trouble = "";
  try {
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(address(path, query), body ? post : {});
    const reply = await response.json();
    if (response.ok) then(reply);
    else trouble = `Not saved: ${reply.error}`;
  } catch {
    trouble = "The server has stopped, so this step was not saved. Earlier grades are safe: run the same command again and open its new address.";
  }
  Object.assign(byId("trouble"), { textContent: trouble, hidden: !trouble });
  busy = false;
}

function show(next) {
  state = next;
  order = [];
  const { method, task, answered, suggested } = state;
  const [question, hint, low, high] = METHODS[method];
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.method === method);
    tab.querySelector("small").textContent = answered[tab.dataset.method] || "";
  }
  byId("question").textContent = task ? question : "That was the last of these";
  byId("hint").textContent = task ? hint : "Save your weights, or try another way of grading.";
  byId("low").textContent = low;
  byId("high").textContent = high;
  byId("slider-row").hidden = !task || method === "relative";
  byId("skip").disabled = !task;
  byId("undo").disabled = !state.last;
  byId("finish").disabled = !state.can_finish;
  byId("finish").classList.toggle("primary", answered[method] >= suggested);
  Object.assign(byId("progress"), { max: suggested, value: answered[method] });
  byId("count").textContent = `${answered[method]} graded; about ${suggested} settle the weights.`;
  drawWeights(byId("weights"), state.weights);
  byId("stage").replaceChildren(...(task ? views(task) : []));
  // A threshold starts at either end, so that where it starts suggests nothing.
  if (task && method === "threshold") Object.assign(slider, { min: 0, max: task.maps - 1, step: 1, value: answered[method] % 2 ? task.maps - 1 : 0 });
  else Object.assign(slider, { min: 0, max: 100, step: 5, value: 50 });
  refresh();
  fitZoom();
}

function views(task) {
  const layer = (name, className) => make("img", className, { src: address(`/picture/${task.name}/${name}`), alt: "", draggable: false });
  const positions = [...Array(task.maps).keys()];
  const view = (tag, shown) => {
    const element = make(tag, "view");
    element.append(layer("image", "image"), ...shown.map((position) => layer(position, "edges")), layer("truth", "truth"));
    return element;
  };
  if (state.method !== "relative") return [view("div", positions)];
  return positions.map((position) => {
    const element = view("button", [position]);
    element.append(make("span", "badge"));
    element.onclick = () => pick(position);
    return element;
  });
}

function refresh() {
  const { method, task } = state;
  byId("submit").disabled = !task || (method === "relative" && order.length < task.maps);
  if (!task) return;
  byId("value").textContent = method === "threshold" ? `${slider.valueAsNumber + 1} of ${task.maps}` : slider.value;
  if (method === "threshold") {
    document.querySelectorAll(".edges").forEach((layer, position) => (layer.hidden = position !== slider.valueAsNumber));
  }
  document.querySelectorAll("button.view").forEach((view, position) => {
    view.classList.toggle("placed", order.includes(position));
    view.querySelector(".badge").textContent = PLACES[order.indexOf(position)] ?? `key ${position + 1}`;
  });
}

// A whole number of screen pixels for each image pixel keeps the zoom crisp.
function fitZoom() {
  if (!state?.task) return;
  const stage = byId("stage");
  const [height, width] = state.task.size;
  const count = stage.children.length;
  const fit = (columns) => Math.min((stage.offsetWidth / columns - 14) / width, (stage.offsetHeight / Math.ceil(count / columns) - 14) / height);
  const columns = count > 2 && fit(2) >= fit(count) ? 2 : count;
  const fitting = Math.max(1, Math.floor(fit(columns) * devicePixelRatio));
  zoomSteps = Math.min(Math.max(zoomSteps, 1 - fitting), 24);
  const zoom = (fitting + zoomSteps) / devicePixelRatio;
  stage.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  for (const view of stage.children) Object.assign(view.style, { width: `${width * zoom}px`, height: `${height * zoom}px` });
  byId("zoom").textContent = `Zoom ×${fitting + zoomSteps}`;
}

function pick(position) {
  if (position < 0 || position >= state.task.maps) return;
  order = order.includes(position) ? order.slice(0, order.indexOf(position)) : [...order, position];
  const rest = [...Array(state.task.maps).keys()].filter((other) => !order.includes(other));
  if (rest.length === 1 && order.includes(position)) order.push(rest[0]);
  refresh();
}

function drawWeights(parent, weights, intervals = []) {
  const share = (weight) => `${(100 * weight) / Math.max(0.6, ...weights, ...intervals.flat())}%`;
  parent.replaceChildren(...INDICES.map((name, index) => {
    const [track, fill, band, tick] = ["track", "fill", "band", "tick"].map((className) => make("div", className));
    const [low, high] = intervals[index] ?? [0, 0];
    fill.style.width = share(weights[index]);
    tick.style.left = share(state.default_weights[index]);
    Object.assign(band.style, { left: share(low), width: share(high - low) });
    track.append(band, fill, tick);
    const row = make("div", "weight");
    row.append(make("span", "", { textContent: name }), make("span", "", { textContent: weights[index].toFixed(2) }), track);
    return row;
  }));
}

function showResult(fit) {
  const figure = (value) => (fit.method === "absolute" ? `${value.toFixed(1)} points` : `${Math.round(100 * value)}%`);
  const claim = { absolute: "miss your scores by", relative: "put pairs in your order in", threshold: "choose your threshold in" }[fit.method];
  const others = Object.keys(RIVALS).filter((name) => name in fit.held_out).map((name) => `${figure(fit.held_out[name])} for ${RIVALS[name]}`);
  byId("verdict").textContent = `On grades that they had not seen, they ${claim} ${figure(fit.held_out.fitted)}${fit.method === "absolute" ? "" : " of cases"}, against ${others.join(", ")}.`;
  byId("usage").textContent = `--weights ${/^[\w./-]+$/.test(fit.saved) ? fit.saved : `'${fit.saved.replaceAll("'", "'\\''")}'`}`;
  drawWeights(byId("final-weights"), fit.weights, fit.intervals);
  byId("work").hidden = document.querySelector("header").hidden = true;
  byId("done").hidden = false;
  state = null;
}

function send(answer) {
  request(`/answer/${state.task.name}`, {}, { answer });
}

function slideTo(value) {
  slider.value = value;
  refresh();
}

function zoomBy(steps) {
  zoomSteps += steps;
  fitZoom();
}

byId("submit").onclick = () => send({ threshold: slider.valueAsNumber, relative: order, absolute: slider.valueAsNumber / 100 }[state.method]);
byId("skip").onclick = () => send(null);
byId("undo").onclick = () => request(`/undo/${encodeURIComponent(state.last)}`, { method: state.method }, {});
byId("finish").onclick = () => request("/finish", { method: state.method }, {}, showResult);
byId("zoom-in").onclick = () => zoomBy(1);
byId("zoom-out").onclick = () => zoomBy(-1);
slider.oninput = refresh;
window.onresize = fitZoom;
for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => request("/state", { method: tab.dataset.method });
for (const id of ["show-image", "show-truth"]) {
  byId(id).onchange = () => document.body.classList.toggle(id, byId(id).checked);
  byId(id).onchange();
}
// A clicked button gives up the focus, so that Enter keeps meaning "next".
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

document.addEventListener("keydown", (event) => {
  if (!state || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.matches("button:not(.view)")) return;
  const key = event.key.toLowerCase();
  const button = { enter: "submit", s: "skip", u: "undo", i: "show-image", t: "show-truth", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" }[key];
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  const names = Object.keys(METHODS);
  if (button) {
    if (!event.repeat) byId(button).click();
  } else if (key === "m") request("/state", { method: names[(names.indexOf(state.method) + 1) % names.length] });
  else if (direction) slideTo(slider.valueAsNumber + direction * slider.step);
  else if (!/^\d$/.test(key) || !state.task) return;
  else if (state.method === "relative") pick(key - 1);
  else slideTo(state.method === "absolute" ? 10 * (+key || 10) : (+key || 10) - 1);
  event.preventDefault();
});

request("/state", {});

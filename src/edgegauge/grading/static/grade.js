const INDICES = ["Continuity", "Smoothness", "Thinness", "Localization", "Detection", "Noisiness"];
const PLACES = ["Best", "2nd", "3rd", "4th"];
// The same action twice within this time, with no change between, is one press that bounced.
const BOUNCE_MS = 350;
const SMOOTH_BELOW_ZOOM = 2.5;
const GAP = 6;
const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const slider = byId("slider");
const upTo = (count) => [...Array(count).keys()];

// A draft is the answer being made: a slider's position, or the maps picked so far.
const METHODS = {
  threshold: {
    question: "Slide until the edge looks best",
    hint: "Use ← and →, or drag.",
    ends: ["more edges", "fewer edges"],
    range: (task) => ({ min: 0, max: task.maps - 1, step: 1 }),
    // It starts at either end in turn, so that where it starts suggests nothing.
    start: (task, answered) => (answered % 2 ? task.maps - 1 : 0),
    views: (task) => [upTo(task.maps)],
    visible: (map, draft) => map === draft,
    onDigit: (digit) => slideTo(digit - 1),
    answer: (draft) => draft,
    draftOf: (answer) => answer,
    words: (draft, task) => `${draft + 1} of ${task.maps}`,
  },
  relative: {
    question: "Pick the maps from best to worst",
    hint: "Click them, or press their numbers. Pick one again to take it back.",
    start: () => [],
    views: (task) => upTo(task.maps).map((map) => [map]),
    visible: () => true,
    onDigit: (digit) => pick(digit - 1),
    answer: (draft, task) => (draft.length < task.maps - 1 ? undefined : [...new Set([...draft, ...upTo(task.maps)])]),
    draftOf: (answer) => answer.slice(0, -1),
    words: () => "the order shown",
  },
  absolute: {
    question: "How good is this edge?",
    hint: "Use ← and →, or 1 to 9 for 10 to 90 and 0 for 100.",
    ends: ["useless", "perfect"],
    range: () => ({ min: 0, max: 100, step: 5 }),
    start: () => 50,
    views: () => [[0]],
    visible: () => true,
    onDigit: (digit) => slideTo(10 * digit),
    answer: (draft) => draft / 100,
    draftOf: (answer) => Math.round(100 * answer),
    words: (draft) => `${draft}`,
  },
};

let state = null;
// Whether all the pictures of the task are on the screen.
let seen = false;
let busy = false;
let bouncing = null;
let bounceTimer = 0;
let zoomSteps = 0;
// By task, the drafts that the user has touched, so that a look at another method loses none.
const drafts = new Map();

const method = () => METHODS[state.method];
const draft = () => drafts.get(state.task.name) ?? method().start(state.task, state.answered[state.method]);
const answer = () => (seen ? method().answer(draft(), state.task) : undefined);

function make(tag, className, properties = {}) {
  return Object.assign(document.createElement(tag), { className }, properties);
}

function say(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ token, ...query })}`;
}

// The page moves on only when the server has answered, and the server answers only once the grade is on disk.
async function request(path, query, body, then = show) {
  if (busy) return;
  busy = true;
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address(path, query), body ? post : {}).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply && response.ok) await then(reply);
  else if (reply?.state) await show(reply.state, `${reply.error} This tab is up to date now.`);
  else {
    const stopped = "The server has stopped, so this step was not saved. Earlier grades are safe: run the same command again and open its new address.";
    const cause = reply?.error ?? "the server met a fault, which its terminal shows";
    say("trouble", !response || response.status === 403 ? stopped : `Not saved: ${cause.replace(/\.$/, "")}. Your earlier grades are safe.`);
    byId("retry").hidden = Boolean(state) && (seen || !state.task);
  }
  busy = false;
  if (byId("trouble").textContent) byId("trouble").scrollIntoView({ block: "nearest" });
}

// Nothing changes until the next pictures have loaded, so the words and controls always belong to what is shown.
async function show(next, notice = "") {
  const views = next.task ? viewsOf(next) : [];
  const loads = await Promise.allSettled(views.flatMap((view) => [...view.querySelectorAll("img")].map(loaded)));
  const failed = loads.some((load) => load.status === "rejected");
  state = next;
  seen = Boolean(state.task) && !failed;
  byId("stage").replaceChildren(...(seen ? views : []));
  say("trouble", failed ? "This sample's pictures did not load, so it cannot be graded." : "");
  byId("retry").hidden = !failed;
  say("notice", state.taken_back ? restore(state.taken_back.answer) : notice);
  showTask();
  showProgress();
  fitZoom();
}

function loaded(image) {
  return new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
}

function viewsOf({ task, method }) {
  const layer = (name, className) => make("img", className, { src: address(`/picture/${task.name}/${name}`), alt: "", draggable: false });
  const groups = METHODS[method].views(task);
  return groups.map((maps) => {
    const view = make(groups.length > 1 ? "button" : "div", "view");
    view.append(layer("image", "image"), ...maps.map((map) => layer(map, "edges")), layer("truth", "truth"));
    if (task.ignored) view.append(layer("ignored", "ignored"));
    if (groups.length > 1) {
      view.append(make("span", "badge"));
      view.onclick = (event) => event.detail > 1 || pick(maps[0]);
    }
    return view;
  });
}

function restore(takenBack) {
  if (takenBack === null) return "Your skip of this sample is taken back.";
  drafts.set(state.task.name, method().draftOf(takenBack));
  return `Your answer, ${method().words(draft(), state.task)}, is taken back. Change it, or press Next to save it again.`;
}

function showTask() {
  const { question, hint, ends, range } = method();
  byId("question").textContent = state.task ? question : "That was the last of these";
  byId("hint").textContent = state.task ? hint : "Save your weights, or try another way of grading.";
  if (state.task?.ignored) byId("hint").append(" Hatched parts are ignored.");
  byId("slider-row").hidden = !(seen && range);
  if (seen && range) {
    Object.assign(slider, range(state.task));
    [byId("low").textContent, byId("high").textContent] = ends;
  }
  byId("skip").disabled = !state.task;
  byId("undo").disabled = !state.last;
  showDraft();
}

function showDraft() {
  byId("submit").disabled = answer() === undefined;
  if (!seen) return;
  if (method().range) {
    slider.value = draft();
    byId("value").textContent = method().words(draft(), state.task);
  }
  document.querySelectorAll(".edges").forEach((layer, map) => (layer.hidden = !method().visible(map, draft())));
  document.querySelectorAll("button.view").forEach((view, map) => {
    const place = (answer() ?? draft()).indexOf(map);
    view.classList.toggle("placed", place >= 0);
    view.querySelector(".badge").textContent = PLACES[place] ?? `key ${map + 1}`;
  });
}

function showProgress() {
  const { answered, suggested, weights } = state;
  const count = answered[state.method];
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.method === state.method);
    tab.querySelector("small").textContent = answered[tab.dataset.method] || "";
  }
  Object.assign(byId("progress"), { max: suggested, value: count });
  byId("count").textContent = `${count} graded this way; about ${suggested} settle the weights.`;
  byId("weights").replaceChildren(...(weights ? weightRows(weights) : []));
  byId("basis").textContent = weights ? `From ${state.basis}. The tick marks the default.` : "The grades so far could not be fitted. They are saved, so go on.";
  byId("finish").disabled = !state.can_finish;
  byId("finish").classList.toggle("primary", count >= suggested);
  byId("replaces").hidden = !state.replaces;
}

function weightRows(weights, intervals = []) {
  const share = (weight) => `${(100 * weight) / Math.max(0.6, ...weights, ...intervals.flat())}%`;
  return INDICES.map((name, index) => {
    const [track, fill, band, tick] = ["track", "fill", "band", "tick"].map((className) => make("div", className));
    const [low, high] = intervals[index] ?? [0, 0];
    fill.style.width = share(weights[index]);
    tick.style.left = share(state.default_weights[index]);
    Object.assign(band.style, { left: share(low), width: share(high - low) });
    track.append(band, fill, tick);
    const row = make("div", "weight");
    row.append(make("span", "", { textContent: name }), make("span", "", { textContent: weights[index].toFixed(2) }), track);
    return row;
  });
}

function showResult(fit) {
  const paragraphs = (lines) => lines.map((textContent) => make("p", "", { textContent }));
  byId("final-basis").textContent = `They are fitted to ${fit.basis}, and are in ${fit.out}.`;
  byId("final-weights").replaceChildren(...weightRows(fit.weights, fit.intervals));
  byId("verdict").replaceChildren(...paragraphs(fit.held_out_lines));
  byId("notes").replaceChildren(...paragraphs(fit.notes));
  byId("usage").textContent = fit.command;
  byId("work").hidden = true;
  byId("done").hidden = false;
  scrollTo(0, 0);
  state = null;
  seen = false;
}

function fitZoom() {
  if (!seen) return;
  const stage = byId("stage");
  const [height, width] = state.task.size;
  const count = stage.children.length;
  const room = (length, parts) => (length - GAP * (parts - 1) - 2) / parts;
  const fit = (columns) => Math.min(room(stage.offsetWidth, columns) / width, room(stage.offsetHeight, Math.ceil(count / columns)) / height);
  const columns = upTo(count).reduce((best, less) => (fit(less + 1) > fit(best) ? less + 1 : best), 1);
  // A whole number of screen pixels for each image pixel is crisp, and is taken unless it wastes much room.
  const filling = fit(columns) * devicePixelRatio;
  const fitting = Math.floor(filling) >= 0.9 * filling ? Math.floor(filling) : filling;
  zoomSteps = Math.min(Math.max(zoomSteps, Math.min(0, 1 - Math.round(fitting))), 24);
  const zoom = zoomSteps ? Math.round(fitting) + zoomSteps : fitting;
  stage.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  // At a small, uneven zoom, square pixels would make some thin lines twice as thick as others.
  stage.classList.toggle("smooth", !Number.isInteger(zoom) && zoom < SMOOTH_BELOW_ZOOM);
  const size = (pixels) => `${(pixels * zoom) / devicePixelRatio}px`;
  for (const view of stage.children) Object.assign(view.style, { width: size(width), height: size(height) });
  byId("zoom").textContent = `Zoom ×${+zoom.toFixed(1)}`;
}

function zoomBy(steps) {
  zoomSteps += steps;
  fitZoom();
}

function change(to) {
  if (!seen || busy) return showDraft();
  drafts.set(state.task.name, to);
  holdBack(null);
  showDraft();
}

function slideTo(value) {
  change(Math.min(Math.max(value, slider.min), slider.max));
}

// The map that is left over is last whether or not it is picked.
function pick(map) {
  const picked = draft();
  if (picked.includes(map)) change(picked.slice(0, picked.indexOf(map)));
  else if (map < state.task.maps && picked.length < state.task.maps - 1) change([...picked, map]);
}

function holdBack(id) {
  bouncing = id;
  for (const button of byId("actions").children) button.setAttribute("aria-disabled", button.id === id);
}

function send(value) {
  const { name } = state.task;
  return request(`/answer/${name}`, {}, { answer: value }, (next) => {
    drafts.delete(name);
    return show(next);
  });
}

const ACTIONS = {
  submit: () => send(answer()),
  skip: () => send(null),
  undo: () => request(`/undo/${state.last}`, { revision: state.revision }, {}),
};
for (const [id, act] of Object.entries(ACTIONS)) {
  byId(id).onclick = (event) => {
    if (!state || busy || event.detail > 1 || bouncing === id) return;
    clearTimeout(bounceTimer);
    holdBack(id);
    act().finally(() => (bounceTimer = setTimeout(() => holdBack(null), BOUNCE_MS)));
  };
}
byId("finish").onclick = () => state && request("/finish", {}, {}, showResult);
byId("retry").onclick = () => request("/state", state ? { method: state.method } : {});
byId("zoom-in").onclick = () => zoomBy(1);
byId("zoom-out").onclick = () => zoomBy(-1);
slider.oninput = () => slideTo(slider.valueAsNumber);
new ResizeObserver(fitZoom).observe(byId("stage"));
for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => request("/state", { method: tab.dataset.method });
for (const id of ["show-image", "show-truth"]) {
  byId(id).onchange = () => document.body.classList.toggle(id, byId(id).checked);
  byId(id).onchange();
}
// A clicked button gives up the focus, so that Space does not press it again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

// Wherever Tab has left the focus, Enter saves an answer that was made, and never skips or undoes.
function onEnter(focused) {
  const answered = seen && drafts.has(state.task.name);
  if (answered || !focused.matches("button:not(#submit), [type=checkbox]")) byId("submit").click();
  else if (focused.matches("#skip, #undo")) say("notice", "Enter only saves an answer. Space presses this button.");
  else focused.click();
}

document.addEventListener("keydown", (event) => {
  if (!state || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const button = { s: "skip", u: "undo", i: "show-image", t: "show-truth", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out" }[key];
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  const names = Object.keys(METHODS);
  let once = null;
  if (direction && seen && method().range) slideTo(draft() + direction * slider.step);
  else if (key === "enter") once = () => onEnter(event.target);
  else if (button) once = () => byId(button).click();
  else if (key === "m") once = () => request("/state", { method: names[(names.indexOf(state.method) + 1) % names.length] });
  else if (/^\d$/.test(key) && seen) once = () => method().onDigit(+key || 10);
  else return;
  event.preventDefault();
  if (!event.repeat) once?.();
});

request("/state", {});

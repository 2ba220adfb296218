// Two pictures of one image with one zoom, and a threshold for each. The packing is described in core/layers.py.
const root = document.getElementById("explorer");
const data = JSON.parse(document.getElementById("explorer-data").textContent);
const find = (selector, within = root) => within.querySelector(selector);
const control = (name) => find(`[name="${name}"]`);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const KINDS = ["right", "wrong", "missed"];
const TRUE = 1, IGNORED = 2;
const MOST_SCALE = 32, THUMBNAIL_PX = 320;

let image = data.images[0];
// The zoom is 1 when the image fits; x and y are its point at the middle of the view, from 0 to 1.
const view = { zoom: 1, x: 0.5, y: 0.5 };
// Where each map's slider was left, if it was moved.
const stops = new Map();
const stopOf = (position) => stops.get(position) ?? image.layers[position].chosen;

// Pixels

const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

async function inflate(text) {
  const stream = new Blob([bytes(text)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The pixels that are ever marked, and each one's history.
async function unpack(layer, area) {
  const planes = await inflate(layer.packed), listed = new Uint32Array(bytes(layer.histories).buffer);
  const pixels = [], histories = [];
  for (let pixel = 0; pixel < area; pixel++) {
    let place = 0;
    for (let at = planes.length - area + pixel; at >= 0; at -= area) place = place * 256 + planes[at];
    if (place) pixels.push(pixel), histories.push(listed[place]);
  }
  return { pixels: Uint32Array.from(pixels), histories: Uint32Array.from(histories) };
}

function colour(name, opacity = 255) {
  const hex = getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  const channels = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, opacity).buffer)[0];
}

// Draws one map at one stop, or with no layer the marks alone. Gives the number of pixels of each kind.
async function pixelsOf(shown, layer, stop, withTruth, kinds = KINDS) {
  const picture = new ImageData(shown.width, shown.height), out = new Uint32Array(picture.data.buffer);
  const marks = await (shown.unpacked ??= inflate(shown.marks));
  const markColours = [0, withTruth ? colour("truth") : 0, colour("ignored", 120)];
  for (let pixel = 0; pixel < out.length; pixel++) out[pixel] = markColours[marks[pixel]];
  const counts = [0, 0, 0, 0];
  if (layer) {
    const { pixels, histories } = await (layer.unpacked ??= unpack(layer, out.length));
    const colours = [0, ...KINDS.map((kind) => (kinds.includes(kind) ? colour(kind) : 0))];
    for (let at = 0; at < pixels.length; at++) {
      const kind = (histories[at] >>> (2 * stop)) & 3;
      counts[kind]++;
      if (colours[kind] && !(withTruth && marks[pixels[at]] === TRUE)) out[pixels[at]] = colours[kind];
    }
  }
  return { picture, counts: counts.slice(1), hasIgnored: marks.includes(IGNORED) };
}

// The two sides

const panes = [...root.querySelectorAll(".pane")].map((element) => ({
  choice: find("select", element), viewport: find(".viewport", element), photograph: find("img", element),
  canvas: find("canvas", element), controls: find(".slider", element), slider: find("input", element),
  threshold: find("output", element), reset: find("button", element), readout: find(".readout", element), turn: 0,
}));

async function drawPane(pane) {
  const shown = image, turn = ++pane.turn, what = pane.choice.value;
  const layer = shown.layers[what], stop = layer && stopOf(what);
  const kinds = KINDS.filter((kind) => control(kind)?.checked);
  const withTruth = what === "truth" || (Boolean(layer) && control("truth")?.checked);
  const { picture, counts, hasIgnored } = await pixelsOf(shown, layer, stop, withTruth, kinds);
  if (turn !== pane.turn) return;

  Object.assign(pane.canvas, { width: shown.width, height: shown.height });
  if (what !== "image") pane.canvas.getContext("2d").putImageData(picture, 0, 0);
  pane.photograph.hidden = !shown.photograph;
  if (shown.photograph && pane.photograph.src !== shown.photograph) pane.photograph.src = shown.photograph;
  pane.photograph.classList.toggle("alone", what === "image");
  find(".ignored-key").hidden = !hasIgnored;
  pane.controls.style.visibility = layer?.thresholds.length > 1 ? "" : "hidden";
  pane.readout.textContent = "";
  if (!layer) return;

  pane.threshold.textContent = pane.slider.ariaValueText = layer.thresholds[stop];
  Object.assign(pane.slider, { max: layer.thresholds.length - 1, value: stop });
  pane.reset.disabled = stop === layer.chosen;
  const tally = KINDS.filter(control).map((kind, at) => `${counts[at].toLocaleString("en")} ${control(kind).dataset.word}`);
  pane.readout.textContent = `Pixels here: ${tally.join(", ")}.\n${layer.readouts[stop]}`;
}

let drawing = 0;
async function busy(work) {
  root.ariaBusy = ++drawing > 0;
  await work;
  root.ariaBusy = --drawing > 0;
}

function drawPanes(chosen = panes) {
  for (const label of root.querySelectorAll(".colour-key label")) {
    const box = find("input", label);
    label.classList.toggle("in-use", box.checked || panes.some((pane) => pane.choice.value === box.name));
  }
  press(find(".sheet"), panes[1].choice.value);
  return busy(Promise.all(chosen.map(drawPane)));
}

// Zoom

function fittedScale() {
  const { clientWidth, clientHeight } = panes[0].viewport;
  return Math.min(clientWidth / image.width, clientHeight / image.height);
}

function placePictures() {
  const { clientWidth, clientHeight } = panes[0].viewport, scale = fittedScale() * view.zoom;
  if (!scale) return;
  for (const [axis, seen] of [["x", clientWidth / image.width], ["y", clientHeight / image.height]]) {
    const half = Math.min(seen / scale / 2, 0.5);
    view[axis] = clamp(view[axis], half, 1 - half);
  }
  for (const [name, value] of Object.entries(view)) root.style.setProperty(`--${name}`, value);
  root.classList.toggle("zoomed", view.zoom > 1.001);
  root.classList.toggle("magnified", scale >= 2 || Math.abs(scale - 1) < 0.001);
  find(".scale").textContent = `${Math.round(100 * scale)}%`;
}

function moveBy(right, down) {
  const scale = fittedScale() * view.zoom;
  view.x -= right / (scale * image.width);
  view.y -= down / (scale * image.height);
  placePictures();
}

// The point at (right, down) from the middle of the view stays where it is.
function zoomBy(factor, right = 0, down = 0) {
  const fitted = fittedScale(), before = view.zoom;
  view.zoom = clamp(before * factor, Math.min(1, 1 / fitted), Math.max(1, MOST_SCALE / fitted));
  moveBy(right * (1 - view.zoom / before), down * (1 - view.zoom / before));
}

function listenForZoom(viewport) {
  const fingers = new Map();
  const fromMiddle = ({ clientX, clientY }) => {
    const box = viewport.getBoundingClientRect();
    return [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
  };
  viewport.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    viewport.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, fromMiddle(event));
  });
  viewport.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  viewport.addEventListener("pointermove", (event) => {
    const was = fingers.get(event.pointerId), now = fromMiddle(event);
    if (!was) return;
    fingers.set(event.pointerId, now);
    const other = [...fingers.values()].find((point) => point !== now);
    const apart = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
    if (other) zoomBy(apart(now) / apart(was), ...other);
    else moveBy(now[0] - was[0], now[1] - was[1]);
  });
  viewport.addEventListener("dblclick", (event) => zoomBy(event.shiftKey ? 0.5 : 2, ...fromMiddle(event)));
  // The wheel scrolls the page until a picture is clicked. A touchpad's pinch comes as the wheel with Ctrl.
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !document.activeElement.matches(".viewport")) return;
    event.preventDefault();
    zoomBy(2 ** clamp(-event.deltaY / (event.ctrlKey ? 60 : 240), -0.5, 0.5), ...fromMiddle(event));
  }, { passive: false });
  viewport.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 1 / view.zoom }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    event.preventDefault();
    step ? moveBy(...step) : zoomBy(factor);
  });
}

// Thumbnails

function addChoice(group, text, choose) {
  const button = Object.assign(document.createElement("button"), { type: "button", title: text, onclick: choose });
  button.append(document.createElement("canvas"), Object.assign(document.createElement("span"), { textContent: text }));
  group.append(button);
}

function press(group, position) {
  [...(group?.children ?? [])].forEach((button, at) => (button.ariaPressed = String(at) === String(position)));
}

// With no layer, the photograph alone.
async function drawThumbnail(canvas, shown, layer, stillWanted = () => true) {
  const photograph = shown.photograph && Object.assign(new Image(), { src: shown.photograph });
  await photograph?.decode();
  const marked = layer && (await createImageBitmap((await pixelsOf(shown, layer, layer.chosen)).picture));
  if (!stillWanted()) return;
  const scale = Math.min(1, THUMBNAIL_PX / Math.max(shown.width, shown.height));
  const size = [canvas.width, canvas.height] = [shown.width, shown.height].map((side) => Math.ceil(side * scale));
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high", globalAlpha: marked ? 0.4 : 1 });
  if (photograph) context.drawImage(photograph, 0, 0, ...size);
  context.globalAlpha = 1;
  // Shrinking fades thin lines, and drawing them again restores them.
  for (let times = 0; marked && times < Math.min(1 / scale + 0.5, 3); times++) context.drawImage(marked, 0, 0, ...size);
}

async function drawSheet(shown) {
  for (const [position, canvas] of root.querySelectorAll(".sheet canvas").entries()) {
    if (shown === image) await drawThumbnail(canvas, shown, shown.layers[position], () => shown === image);
  }
}

function chooseImage(position) {
  for (const part of [image, ...image.layers]) delete part.unpacked;
  image = data.images[position];
  press(find(".images"), position);
  find(".caption").replaceChildren(
    Object.assign(document.createElement("b"), { textContent: image.name }),
    ["", image.reason, image.size].filter((part, at) => part || !at).join(" · "),
  );
  root.style.setProperty("--aspect", image.width / image.height);
  root.style.setProperty("--frame", clamp(image.width / image.height, 0.8, 2.4));
  Object.assign(view, { zoom: 1, x: 0.5, y: 0.5 });
  placePictures();
  return busy(drawPanes().then(() => drawSheet(data.images[position])));
}

// Setting up

panes.forEach((pane, side) => {
  data.names.forEach((name, position) => pane.choice.add(new Option(name, position)));
  if (data.hasTruth) pane.choice.add(new Option("The truth", "truth"));
  if (image.photograph) pane.choice.add(new Option("The image alone", "image"));
  pane.choice.selectedIndex = side;
  pane.choice.onchange = () => drawPanes([pane]);
  const slideTo = (stop) => {
    stops.set(pane.choice.value, stop);
    drawPanes(panes.filter((other) => other.choice.value === pane.choice.value));
  };
  pane.slider.oninput = () => slideTo(pane.slider.valueAsNumber);
  pane.reset.onclick = () => slideTo(undefined);
  listenForZoom(pane.viewport);
});
find(".colour-key").onchange = () => drawPanes();
control("in").onclick = () => zoomBy(2);
control("out").onclick = () => zoomBy(0.5);
control("fit").onclick = () => zoomBy(1 / view.zoom);
control("actual").onclick = () => zoomBy(1 / (fittedScale() * view.zoom));
control("brightness").oninput = (event) => root.style.setProperty("--brightness", event.target.value / 100);
find(".brightness").hidden = !image.photograph;
new ResizeObserver(placePictures).observe(panes[0].viewport);

data.images.forEach((shown, position) => addChoice(find(".images"), shown.reason || shown.name, () => chooseImage(position)));
if (find(".sheet")) {
  data.names.forEach((name, position) => addChoice(find(".sheet"), name, () => {
    panes[1].choice.value = position;
    drawPanes([panes[1]]);
    find(".viewer").scrollIntoView({ block: "nearest" });
  }));
}
root.hidden = false;
chooseImage(0);
root.querySelectorAll(".images canvas").forEach((canvas, position) => {
  const shown = data.images[position];
  busy(drawThumbnail(canvas, shown, shown.photograph ? null : shown.layers[0]));
});

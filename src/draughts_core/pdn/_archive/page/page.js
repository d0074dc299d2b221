// What came from a PDN file is only ever set as text. The stencils are the library's own markup.

const byId = (id) => document.getElementById(id);
const { rules: RULES, boards: BOARDS, setUps: SET_UPS, moves: MOVES, view: VIEW } = JSON.parse(byId("tables-data").textContent);
const GAMES = JSON.parse(byId("games-data").textContent);

const KINDS = ["Black men", "Black kings", "White men", "White kings"]; // a king is its man plus 1
const TONES = { "!": "good", "!!": "good", "?!": "doubtful", "?": "mistake", "??": "blunder" };
const COLORS = { black: "Black", white: "White" };
const FORCED_WIN = 100;
const ROWS_AT_A_TIME = 1000;
const PAGE_TITLE = document.title;

let index = -1; // of the open game
let game, rules;
let mainLine; // its steps, from the start
let stepAt; // each of its steps, by its address within the game
let current; // the step on the board
let flipped = false;
let numbers = VIEW.numbers;
let matches = []; // the indexes of the games that the search finds

const opponent = (color) => (color === "white" ? "black" : "white");
const known = (text) => (/[^\s?.*-]/.test(text ?? "") ? text : "");
const tone = (step) => `${TONES[step.mark] ?? ""}${step.lost ? " lost" : ""}`;
const isListShown = () => document.body.classList.contains("choosing");

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** With a modifier key, the browser opens the link elsewhere. */
function onPlainClick(link, action) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

// Steps: the start, and the position after each move or set-up of the open game.

function setUp(number) {
  const [turn, kinds] = SET_UPS[number];
  return { turn, pieces: new Map(kinds.flatMap((squares, kind) => squares.map((at) => [at, kind]))) };
}

function played(before, number) {
  const [text, path, captured, crowns] = MOVES[number];
  const pieces = new Map(before.pieces);
  const kind = pieces.get(path[0]);
  for (const square of [path[0], ...captured]) pieces.delete(square);
  pieces.set(path.at(-1), kind | crowns);
  return { turn: opponent(before.turn), pieces, text, path, captured };
}

/** Returns the step that an entry leads to. One that cannot be played has no pieces. */
function stepAfter(before, entry, count) {
  const step = { ...entry, parent: before, children: [] };
  if ("setUp" in entry) return { ...step, ...setUp(entry.setUp), text: "New position" };
  step.opens = count % 2 === 0;
  step.number = `${(count >> 1) + 1}${step.opens ? "." : "\u2026"}`;
  if (before.turn) step.turn = opponent(before.turn);
  return "move" in entry ? { ...step, ...played(before, entry.move) } : step;
}

// The moves

function writeComments(box, comments = []) {
  for (const text of comments) box.append(html("bdi", "comment", text), " ");
}

function writeMove(box, step, isNumbered) {
  const element = html(step.pieces ? "a" : "span", `move ${step.pieces ? tone(step) : "unplayed"}`);
  if (step.number && isNumbered) element.append(html("span", "number", `${step.number}\u00a0`));
  element.append(step.text + (step.mark ?? "") + (step.signs ? ` ${step.signs}` : ""));
  if (step.fault) element.title = step.fault;
  if (step.pieces) {
    element.href = addressOf(step);
    element.tabIndex = -1; // the arrow keys reach every move
    onPlainClick(element, () => go(step));
  }
  step.element = element;
  box.append(element, " ");
}

/**
 * Writes a line that follows a step, with its variations, and returns its steps. Count 0 is "1.".
 * A step's place is the prefix and its ply in the line, with an "s" for each set-up after that ply.
 */
function writeLine(box, before, line, count = 0, prefix = "") {
  const steps = [];
  let isResumed = true;
  let [plies, setUps] = [0, ""];
  for (const item of line) {
    count = item.count ?? count;
    const step = stepAfter(before, typeof item === "number" ? { move: item } : item, count);
    [plies, setUps] = "setUp" in step ? [plies, `${setUps}s`] : [plies + 1, ""];
    step.place = prefix + plies + setUps;
    if (step.pieces) {
      before.children.push(step);
      steps.push(step);
      stepAt.set(step.place, step);
    } else if (step.fault && steps.length) {
      before.stop = step.fault;
    }
    writeComments(box, step.before);
    writeMove(box, step, step.opens || isResumed || "count" in step);
    let variations = 0;
    for (const note of step.after ?? []) {
      if (typeof note === "string") writeComments(box, [note]);
      else writeVariation(box, step, note, count, ++variations);
    }
    isResumed = Boolean(step.after) || "setUp" in step;
    before = step;
    count += 1;
  }
  steps.forEach((step, at) => (step.next = steps[at + 1]));
  return steps;
}

/** A variation that plays a bad move again, and goes on, is its refutation. */
function writeVariation(box, step, line, count, number) {
  const element = box.appendChild(html("div", "variation"));
  const [first, reply] = writeLine(element, step.parent, line, count, `${step.place}.${number}.`);
  if (reply?.path && first.move === step.move && (step.lost || step.mark?.startsWith("?"))) {
    element.prepend(html("span", "label", "Refutation: "));
    step.refutedBy ??= reply;
  }
}

function writeGame() {
  const box = byId("text");
  box.replaceChildren(...(game.faults ?? []).map((text) => html("p", "fault", text)));
  box.scrollTop = 0;
  writeComments(box, game.before);
  const start = { children: [], place: "0", ...(game.start === null ? {} : setUp(game.start)) };
  stepAt = new Map([[start.place, start]]);
  mainLine = [start, ...writeLine(box, start, game.line)];
  start.next = mainLine[1];
  mainLine.at(-1).stop = game.stop;

  const result = html("p", "", [known(game.result), game.ending].filter(Boolean).join(" \u00b7 "));
  const tags = html("dl", "");
  [result.id, tags.id] = ["result", "tags"];
  for (const [name, value] of Object.entries(game.tags)) {
    tags.append(html("dt", "", name), html("dd", "", html("bdi", "", value)));
  }
  box.append(result);
  if (tags.firstChild) box.append(html("details", "", html("summary", "", "Tags"), tags));
  if (game.source) box.append(html("details", "", html("summary", "", "As written"), html("pre", "", game.source)));
}

// The board

function bottomColor() {
  const usual = VIEW.bottom ?? rules.first;
  return flipped ? opponent(usual) : usual;
}

function stencil(markup, attributes = {}) {
  const group = shape("g", attributes);
  group.innerHTML = markup;
  return group;
}

function description() {
  const squares = [...current.pieces.keys()].sort((a, b) => a - b);
  const sentences = KINDS.map((label, kind) => {
    const names = squares.filter((at) => current.pieces.get(at) === kind).map((at) => BOARDS[rules.board].names[at]);
    return names.length ? `${label}: ${names.join(", ")}.` : "";
  });
  return sentences.filter(Boolean).join(" ");
}

function trail({ centres, side }) {
  const tiles = current.path.map((square) => {
    const [x, y] = centres[square];
    return shape("rect", { class: "last-move", x: x - side / 2, y: y - side / 2, width: side, height: side });
  });
  const crosses = current.captured.map((square) =>
    shape("path", { class: "captured", d: `M${centres[square]}m-18-18l36 36m0-36l-36 36` }),
  );
  const points = current.path.map((square) => centres[square]).join(" ");
  return [...tiles, shape("polyline", { class: "trail", points }), ...crosses];
}

function arrow({ centres }, { path }) {
  const head = { id: "head", viewBox: "0 0 2 2", refX: 1.4, refY: 1, markerWidth: 3, markerHeight: 3, orient: "auto" };
  const points = path.map((square) => centres[square]).join(" ");
  const line = shape("polyline", { points, "marker-end": "url(#head)" });
  return shape("g", { class: "refutation" }, shape("marker", head, shape("path", { d: "M0 0L2 1L0 2z" })), line);
}

function drawBoard() {
  const view = BOARDS[rules.board].views[bottomColor()];
  const picture = shape("svg", { viewBox: view.box.join(" "), role: "img", "aria-label": description() });
  picture.append(stencil(view.ground), ...(current.path ? trail(view) : []));
  for (const [square, kind] of current.pieces) {
    const place = { transform: `translate(${view.centres[square]})`, "data-at": square };
    picture.append(stencil(view.pieces[kind], place));
  }
  if (current.refutedBy) picture.append(arrow(view, current.refutedBy));
  if (numbers) picture.append(stencil(view.names));
  if (current.mark && current.path) {
    const [x, y] = view.centres[current.path.at(-1)];
    const badge = { class: `badge ${TONES[current.mark] ?? ""}`, transform: `translate(${x + 32},${y - 32})` };
    picture.append(shape("g", badge, shape("circle", { r: 25 }), shape("text", { y: 11 }, current.mark)));
  }
  byId("table").style.setProperty("--aspect", view.box[2] / view.box[3]);
  byId("board").replaceChildren(picture);
  byId("numbers").setAttribute("aria-pressed", numbers);
  writePlayer(byId("bottom"), bottomColor());
  writePlayer(byId("top"), opponent(bottomColor()));
}

function writePlayer(box, color) {
  const name = game.players[color === rules.first ? 0 : 1];
  const isOwn = (step) => step.path && step.turn !== color;
  const counts = ["?!", "?", "??"].map((mark) => [mark, mainLine.filter((s) => isOwn(s) && s.mark === mark).length]);
  const facts = counts.filter(([, count]) => count).map(([mark, count]) => `${count}\u00d7${mark}`);
  let timed = current;
  while (timed && !(isOwn(timed) && "clock" in timed)) timed = timed.parent;
  if (timed) facts.push(clockText(Math.floor(timed.clock)));
  box.className = `player ${color}${current.turn === color ? " to-move" : ""}`;
  box.replaceChildren(html("bdi", "", name || COLORS[color]), html("span", "", facts.join(" \u00b7 ")));
}

function clockText(seconds) {
  const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
  return [Math.floor(seconds / 3600), ...parts].join(":");
}

// The graph. Its units are plies across, and from -1 at the top, where Black has won, to 1.

/** White's share grows from below. A man's lead must show beside a forced win, so it is not linear. */
const heightOf = (score) => (-0.9 * score) / (Math.abs(score) + 1.5);

function drawGraph() {
  const points = mainLine.flatMap((step, x) => ("score" in step ? [{ step, x, y: heightOf(step.score) }] : []));
  const box = byId("graph");
  box.hidden = !points.length;
  box.replaceChildren();
  if (box.hidden) return;
  const width = mainLine.length;
  const outline = points.map(({ x, y }) => `L${x} ${y}`).join("");
  const picture = shape(
    "svg",
    { viewBox: `0 -1 ${width} 2`, preserveAspectRatio: "none", role: "img" },
    shape("title", {}, "The score after each move. The higher the light part, the better for White."),
    shape("path", { class: "lead", d: `M0 1V${points[0].y}${outline}H${width}V1z` }),
    shape("path", { class: "level", d: `M0 0H${width}` }),
    shape("path", { class: "cursor" }),
  );
  const marked = points.filter(({ step }) => tone(step));
  for (const { step, x, y } of marked.sort((a, b) => Boolean(a.step.lost) - Boolean(b.step.lost))) {
    const dot = (kind) => shape("path", { class: `${kind} ${tone(step)}`, d: `M${x} ${y}h0` });
    if (step.lost) picture.append(dot("halo"));
    picture.append(dot("rim"), dot("dot"));
  }
  picture.onclick = (event) => go(mainLine[Math.min(Math.round(across(event, picture) * width), width - 1)]);
  box.append(picture);
}

function across(event, element) {
  const { left, width } = element.getBoundingClientRect();
  return Math.max(event.clientX - left, 0) / width;
}

// Moving about

/** Returns the place of the main line's step that a step is, or branches from. */
function placeInMainLine(step) {
  while (!mainLine.includes(step)) step = step.parent;
  return mainLine.indexOf(step);
}

function scoreText(score) {
  const leader = score > 0 ? "White" : "Black";
  if (Math.abs(score) >= FORCED_WIN) return `${leader} has a forced win`;
  return score ? `${leader} +${Math.abs(score).toFixed(2)}` : "level";
}

function statusText() {
  if (!current.pieces) return "This game cannot be shown on a board";
  const move = `${current.number ?? ""} ${current.text}${current.mark ?? ""}`.trim();
  const parts = [current.path ? move : `${COLORS[current.turn]} to move`];
  if (current.lost) parts.push("the losing move");
  if ("score" in current) parts.push(scoreText(current.score));
  parts.push(...(current.facts ?? []));
  if (!mainLine.includes(current)) parts.push("in a variation");
  return parts.join(" \u00b7 ");
}

function go(step) {
  if (!step) return;
  show(step);
  writeAddress();
}

function show(step) {
  current?.element?.removeAttribute("aria-current");
  current = step;
  byId("table").hidden = !step.pieces;
  if (step.pieces) drawBoard();
  byId("status").textContent = statusText();
  byId("notice").textContent = step.stop ? `The replay stops here. ${step.stop}` : "";
  byId("first").disabled = byId("back").disabled = !step.parent;
  byId("forward").disabled = !step.next;
  byId("last").disabled = step === mainLine.at(-1);
  document.querySelector("#graph .cursor")?.setAttribute("d", `M${placeInMainLine(step)} -1v2`);
  step.element?.setAttribute("aria-current", "step");
  // The move stays in the upper part, so that its comment shows. The page itself must not scroll.
  const text = byId("text");
  const top = step.element?.offsetTop ?? 0;
  if (top < text.scrollTop || top > text.scrollTop + text.clientHeight / 2) text.scrollTop = top - text.clientHeight / 8;
}

/** Goes to another move that could have been played instead of this one. */
function switchLine(by) {
  const others = current.parent?.children ?? [];
  if (others.length < 2) return false;
  go(others.at((others.indexOf(current) + by) % others.length));
}

function openGame(wanted) {
  if (wanted === index) return;
  [index, game, current] = [wanted, GAMES[wanted], null];
  rules = RULES[game.rules];
  byId("heading").replaceChildren(...pairing(index));
  byId("occasion").textContent = [occasion(game), rules?.title].filter(Boolean).join(" \u00b7 ");
  document.title = [pairing(index).map((part) => part.textContent ?? part).join(""), occasion(game), PAGE_TITLE]
    .filter(Boolean)
    .join(" \u00b7 ");
  writeGame();
  drawGraph();
  markRow()?.scrollIntoView({ block: "nearest" });
}

// Addresses. #12 is a game, and #12/20 its 20th ply. #12/20.1.3 is the third ply of the first
// variation on that ply. A step replaces the address; a game or the list adds to the history.

const addressOf = (step) => `#${index + 1}${step.parent ? `/${step.place}` : ""}`;
const urlOf = (address) => new URL(address, location.href); // a frame's base may be another page
let retry;

function writeAddress() {
  clearTimeout(retry);
  if (location.hash === addressOf(current)) return;
  retry = setTimeout(writeAddress, 1000); // a browser refuses them while they come too fast
  history.replaceState(history.state, "", urlOf(addressOf(current)));
}

function visit(address, state = null) {
  history.pushState(state, "", urlOf(address));
  followAddress(address, state);
}

function followAddress(address, state) {
  clearTimeout(retry);
  const [, number, place = "0"] = /^#(\d+)(?:\/(.+?))?\/?$/.exec(address || `#1/${VIEW.ply}`) ?? [];
  const isGame = Boolean(GAMES[number - 1]);
  openGame(isGame ? number - 1 : Math.max(index, 0));
  showList(Boolean(state?.isList));
  show((isGame && stepAt.get(place)) || mainLine[0]);
  if (!isGame) {
    const games = GAMES.length > 1 ? `#1 to #${GAMES.length}` : "only #1";
    byId("notice").textContent = `There is no game at ${address}: this page has ${games}. This is game ${index + 1}.`;
  } else if (!stepAt.has(place)) {
    const why = place.includes(".") ? "no variation has that move" : `the game ends at ${addressOf(mainLine.at(-1))}`;
    byId("notice").textContent = `There is no position at #${number}/${place}: ${why}. This is its start.`;
  }
}

// The list

function pairing(at) {
  const { players } = GAMES[at];
  if (!players.some(Boolean)) return [`Game ${at + 1}`];
  const [first, second] = players.map((name) => html("bdi", "", name || "?"));
  return [first, " \u2013 ", second];
}

function occasion({ tags }) {
  const date = (known(tags.Date) || known(tags.UTCDate)).replace(/([.-]\?\?)+$/, "");
  return [known(tags.Event), date].filter(Boolean).join(", ");
}

function addRows() {
  const box = byId("games");
  const shown = box.childElementCount;
  for (const at of matches.slice(shown, shown + ROWS_AT_A_TIME)) {
    const { result, ending, source } = GAMES[at];
    const facts = [`${at + 1}.`, occasion(GAMES[at]), source ? "(has errors)" : ""].join(" ");
    const score = html("span", "", known(result).replaceAll("1/2", "\u00bd").slice(0, 7));
    const row = html("a", "", html("span", "", ...pairing(at)), score, html("small", "", facts));
    row.href = `#${at + 1}`;
    row.tabIndex = -1;
    onPlainClick(row, () => visit(row.hash));
    score.title = ending ?? "";
    box.append(row);
  }
  byId("more").hidden = box.childElementCount === matches.length;
  markRow();
}

const neighbour = (by) => (by > 0 ? matches.find((at) => at > index) : matches.findLast((at) => at < index));

function markRow() {
  const row = byId("games").children[matches.indexOf(index)];
  document.querySelector("#games [aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  setTabStop(row ?? byId("games").firstChild);
  byId("previous-game").disabled = neighbour(-1) === undefined;
  byId("next-game").disabled = neighbour(1) === undefined;
  return row;
}

/** The list is one stop for the Tab key, and the arrows move within it. */
function setTabStop(row) {
  tabStop()?.setAttribute("tabindex", -1);
  row?.setAttribute("tabindex", 0);
}

const tabStop = () => document.querySelector('#games [tabindex="0"]');

function moveInList(by) {
  const from = document.activeElement;
  if (from === byId("search")) return by > 0 && tabStop()?.focus();
  if (by > 0 && !from.nextSibling) addRows();
  const row = by > 0 ? (from.nextSibling ?? from) : from.previousSibling;
  if (row) setTabStop(row);
  (row ?? byId("search")).focus();
}

function search() {
  matches = gamesFound(GAMES, byId("search").value);
  const [some, all] = [matches.length, GAMES.length].map((count) => count.toLocaleString("en"));
  byId("found").textContent = byId("search").value.trim() ? `${some} of ${all} games` : `${all} games`;
  byId("games").replaceChildren();
  addRows();
}

function showList(isShown) {
  document.body.classList.toggle("choosing", isShown);
  byId("list-button").setAttribute("aria-expanded", isShown);
  if (isShown) markRow()?.scrollIntoView({ block: "center" });
}

// Clicks and keys

const ACTIONS = {
  first: () => go(mainLine[0]),
  back: () => go(current.parent),
  forward: () => go(current.next),
  last: () => go(mainLine.at(-1)),
  flip() {
    flipped = !flipped;
    drawBoard();
  },
  numbers() {
    numbers = !numbers;
    drawBoard();
  },
  more: addRows,
  board: (event) => go(across(event, byId("board")) < 1 / 3 ? current.parent : current.next),
  "list-button": () => (isListShown() ? history.back() : visit(addressOf(current), { isList: true })),
  "previous-game": () => visit(`#${neighbour(-1) + 1}`),
  "next-game": () => visit(`#${neighbour(1) + 1}`),
};
const BUTTON_OF = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", f: "flip", p: "previous-game", n: "next-game" };
const UP_OR_DOWN = { ArrowUp: -1, ArrowDown: 1 };

/** Does what a key stands for. Returns false if the key is left to the browser. */
function obey({ key, target }) {
  const isInList = target.matches("#search, #games a");
  if (key in UP_OR_DOWN) return (isInList ? moveInList : switchLine)(UP_OR_DOWN[key]);
  if (target === byId("search")) {
    if (key !== "Enter" || !byId("games").firstChild) return false;
    byId("games").firstChild.click();
    return byId("table").focus(); // or the next keys would be typed
  }
  if (key === "/") {
    if (!byId("list").offsetParent) byId("list-button").click();
    return byId("search").focus();
  }
  const id = BUTTON_OF[key] ?? BUTTON_OF[key.toLowerCase()];
  if (!id || !byId(id).offsetParent) return false;
  if (isInList) byId("table").focus(); // up and down are the variations' again
  byId(id).click();
}

for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
byId("search").addEventListener("input", search);
addEventListener("popstate", () => followAddress(location.hash, history.state));
addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && event.key.length > 1);
  if (!isTaken && obey(event) !== false) event.preventDefault();
});
for (const id of ["list", "list-button", "list-keys", "previous-game", "next-game"]) byId(id).hidden = GAMES.length < 2;
search();
followAddress(location.hash, history.state);

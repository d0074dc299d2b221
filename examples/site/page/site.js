// This script knows no rules. It sends each click to the server, and shows what comes back.

const byId = (id) => document.getElementById(id);
const gameUrl = () => `games/${location.hash.slice(1)}`; // so a reload keeps the game
const board = byId("board");

let view, viewedAt, nextLook;
let dragged = null; // where the pointer went down
let queue = Promise.resolve();

async function request(url, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await fetch(url, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

/** Runs one task at a time, so that quick clicks reach the server in their order. */
function enqueue(task) {
  queue = queue.then(task).catch((error) => (byId("message").textContent = error.message));
}

const act = async (action, body = {}) => show(await request(`${gameUrl()}/${action}`, body));
const look = () => enqueue(async () => show(await request(gameUrl())));

/** Shows the game of the address, and puts its settings in the form for the next one. */
async function openGame() {
  show(await request(gameUrl()));
  for (const [name, value] of Object.entries(view.settings)) byId("settings")[name].value = value ?? "";
}

async function start(url, body) {
  const { key } = await request(url, body);
  if (location.hash) location.hash = key;
  else location.replace(`#${key}`); // or Back would start yet another game
}

function show(newView) {
  [view, viewedAt] = [newView, Date.now()];
  board.innerHTML = view.picture;
  byId("status").textContent = view.status;
  byId("message").textContent = view.message;
  const numbered = view.moves.map((move, ply) => (ply % 2 ? move : `${ply / 2 + 1}. ${move}`));
  byId("moves").textContent = numbered.join(" ");
  byId("draw").textContent = view.is_draw_offered ? "Accept the draw" : "Offer a draw";
  byId("table").hidden = byId("record").hidden = false;
  byId("playing").hidden = !view.turn;
  byId("over").hidden = Boolean(view.turn);
  byId("pdn").href = `${gameUrl()}/game.pdn`;
  byId("review").href = `${gameUrl()}/review`;
  showPlayers();
  // Only the server can say that the computer has moved, or that time has run out.
  const mover = view.players.find(({ color }) => color === view.turn);
  const wait = view.is_thinking ? 0.1 : mover?.seconds;
  clearTimeout(nextLook);
  if (wait) nextLook = setTimeout(look, 1000 * wait);
}

function showPlayers() {
  document.querySelectorAll(".player").forEach((row, index) => {
    const { color, name, seconds } = view.players[index];
    const isRunning = color === view.turn && view.moves.length > 0;
    const spent = isRunning ? (Date.now() - viewedAt) / 1000 : 0;
    const left = Math.ceil(Math.max(0, seconds - spent));
    const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    row.classList.toggle("to-move", color === view.turn);
    row.firstChild.textContent = name;
    row.lastChild.textContent = seconds === null ? "" : clock;
  });
}

// A drag is two clicks: one where the pointer goes down, and one where it comes up.

const squareAt = (event) => Number(document.elementFromPoint(event.x, event.y)?.dataset.square);

board.onpointerdown = (event) => {
  const square = squareAt(event);
  if (!square || event.button) return;
  dragged = { square, x: event.x, y: event.y };
  board.setPointerCapture(event.pointerId);
  enqueue(() => act("click", { square }));
};

board.onpointermove = (event) => {
  if (!dragged || dragged.square !== view.held) return;
  const piece = board.querySelector(`.piece[data-square="${view.held}"]`);
  const scale = board.firstChild.getScreenCTM().a;
  const [right, down] = [(event.x - dragged.x) / scale, (event.y - dragged.y) / scale];
  piece.setAttribute("transform", `translate(${right} ${down})`);
  piece.style.pointerEvents = "none"; // the drop is on the square beneath it
  board.firstChild.append(piece); // above the others
};

board.onpointerup = board.onpointercancel = (event) => {
  if (!dragged) return;
  const [from, square] = [dragged.square, squareAt(event)];
  dragged = null;
  board.innerHTML = view.picture;
  if (event.type === "pointerup" && square && square !== from) {
    enqueue(() => view.held === from && act("click", { square }));
  }
};

for (const action of ["hint", "undo", "draw"]) {
  byId(action).onclick = () => enqueue(() => act(action));
}
byId("resign").onclick = () => confirm("Resign this game?") && enqueue(() => act("resign"));
byId("rematch").onclick = () => enqueue(() => start(`${gameUrl()}/rematch`, {}));
byId("settings").onsubmit = (event) => {
  event.preventDefault();
  const settings = [...new FormData(event.target)].filter(([, value]) => value);
  enqueue(() => start("games", Object.fromEntries(settings)));
  scrollTo(0, 0);
};
onhashchange = () => enqueue(openGame);
setInterval(() => view && showPlayers(), 200);

for (const name of await request("rules")) byId("settings").rules.add(new Option(name));
if (location.hash) enqueue(openGame);
else byId("settings").requestSubmit();

// Talking to `listn review`: who is labelling, and what to say when a request fails.

const TOKEN = new URLSearchParams(location.search).get("token");
const annotator = () => data.review.annotator ?? sessionStorage.getItem("annotator") ?? "";

async function request(name, fields) {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Token": TOKEN },
    body: JSON.stringify({ annotator: annotator(), ...fields }),
  }).catch(() => {
    throw new Error("The server does not answer. Start listn review again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function tell(text) {
  Object.assign(byId("fault"), { textContent: text, hidden: !text });
}

// The answer; or null, with the reason shown.
const ask = (name, fields = {}) => request(name, fields).catch((error) => tell(error.message) ?? null);

// Changes go one at a time and in order, and count only once the server has them on disk.
let lastSave = Promise.resolve();
function save(name, fields) {
  lastSave = lastSave.then(() => request(name, fields))
    .then((answer) => tell("") ?? answer, (error) => tell(`Not saved. ${error.message}`) ?? null);
  return lastSave;
}

function askName() {
  const name = element("input", { id: "annotator", required: true, autocomplete: "off" });
  const start = async (chosen) => {
    if (!(await ask("queue", { annotator: chosen }))) return;
    sessionStorage.setItem("annotator", chosen);
    tell("");
    render(true);
  };
  const onsubmit = (event) => event.preventDefault() ?? start(name.value.trim());
  return card("Who is labelling?", note("Your labels go to a file of this name in `reviews/`. You see nobody else's label for a word until you have given yours."),
    element("form", { className: "controls", onsubmit }, element("label", {}, "Your name", name), element("button", {}, "Start")),
    controls(data.review.annotators.map((known) => button(`Go on as ${known}`, () => start(known)))));
}

function warning() {
  const accept = () => sessionStorage.setItem("warned", "yes") ?? render(true);
  return card("These pages quote posts as they were written",
    prose("The words and posts may be hateful, violent or sexual, and may name people. Take breaks, and do not pass them on."),
    controls(button("Show them", accept, { id: "accept" })));
}

// What stands in place of every view, until it has been answered.
VIEWS.gate = () => (!sessionStorage.getItem("warned") ? [warning()] : !annotator() ? [askName()] : null);

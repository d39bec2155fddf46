const token = new URLSearchParams(location.search).get("token");
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const visitor = newId();

// Strings become text nodes, so no message is ever read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function languageOf(text) {
  return /\p{Script=Tamil}/u.test(text) ? "ta" : /\p{Script=Devanagari}/u.test(text) ? "mr" : "en";
}

class Phone {
  constructor(medium) {
    const root = document.getElementById(medium);
    const form = root.querySelector("form");
    this.medium = medium;
    this.log = root.querySelector(".log");
    this.toast = root.querySelector(".toast");
    this.input = root.querySelector("textarea");
    this.partsReceived = root.querySelector("output");
    this.queue = Promise.resolve();

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.input.value.trim()) this.type(this.input.value);
      this.input.value = "";
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    this.type("/start");
  }

  type(text) {
    this.echo(text);
    this.send({ text });
  }

  attach(file) {
    this.echo(file.name);
    this.send({ text: "", attached: true });
    this.send({ text: "", file });
  }

  echo(text) {
    const bubble = element("div", "message out", element("p", "", text));
    this.log.append(bubble);
    this.log.scrollTop = this.log.scrollHeight;
  }

  // One at a time, as a real chat delivers them.
  send(message, button) {
    this.queue = this.queue.then(async () => {
      this.log.ariaBusy = "true";
      try {
        const id = newId();
        const { replies, toast, picture } = await this.post({ id, ...message });
        this.toast.textContent = toast ?? "";
        if (replies.length) this.show(replies, button);
        if (picture) this.showPicture(id, picture);
      } catch (error) {
        this.toast.textContent = error.message;
        if (!message.tapped) this.input.value ||= message.text;
      }
      this.log.ariaBusy = "false";
    });
  }

  async post({ file, ...message }) {
    const path = file ? `try/card?${new URLSearchParams({ visitor, id: message.id })}` : "try/messages";
    const response = await fetch(path, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": file ? file.type : "application/json" },
      body: file ?? JSON.stringify({ visitor, medium: this.medium, ...message }),
    }).catch(() => null);
    if (!response) throw new Error("Not sent: the server cannot be reached.");
    if (response.status === 401) throw new Error("The server has restarted. Open the new link that it printed.");
    if (!response.ok) throw new Error(`Not sent: the server answered ${response.status}.`);
    return response.json();
  }

  show(replies, tapped) {
    tapped?.classList.add("chosen");
    const bubbles = replies.map((reply) => this.bubble(reply));
    this.log.append(...bubbles);
    this.log.scrollTop = bubbles[0].offsetTop - 12; // a long plan is read from its top
  }

  showPicture(id, caption) {
    const image = Object.assign(new Image(), { alt: caption, className: "picture" });
    image.addEventListener("error", () => image.remove());
    image.src = `try?${new URLSearchParams({ token, visitor, picture: id })}`;
    this.log.append(image);
  }

  bubble({ text, rows, parts }) {
    const bubble = element("div", "message in", element("p", "", text));
    bubble.lang = languageOf(text);
    bubble.append(...rows.map((row) => element("div", "row", ...row.map((choice) => this.button(choice)))));
    if (parts) {
      bubble.append(element("small", "parts", `${parts} ${parts === 1 ? "part" : "parts"}`));
      this.partsReceived.value = Number(this.partsReceived.value) + parts;
    }
    return bubble;
  }

  button({ label, data }) {
    const button = element("button", "", label);
    button.addEventListener("click", () => this.send({ text: data, tapped: true }, button));
    return button;
  }
}

const phones = { chat: new Phone("chat"), sms: new Phone("sms") };

function onClick(selector, act) {
  for (const button of document.querySelectorAll(selector)) button.addEventListener("click", () => act(button));
}

onClick("[data-key]", ({ dataset: { key } }) => {
  const { input } = phones.sms;
  input.value = key ? input.value + key : [...input.value].slice(0, -1).join("");
});
onClick("[data-show]", (chosen) => {
  document.body.dataset.showing = chosen.dataset.show;
  for (const tab of chosen.parentNode.children) tab.ariaPressed = String(tab === chosen);
});
onClick(".example", ({ textContent }) => {
  for (const { input } of Object.values(phones)) input.value = textContent;
  phones[document.body.dataset.showing].input.focus();
});
const picker = document.querySelector("[type=file]");
onClick("#attach", () => picker.click());
picker.addEventListener("change", () => {
  const [file] = picker.files;
  if (file?.size > picker.dataset.maxBytes) phones.chat.toast.textContent = "Not sent: that file is too big.";
  else if (file) phones.chat.attach(file);
  picker.value = "";
});
onClick("#reset", () => location.reload());

// Building blocks of every page. Nothing here or elsewhere parses HTML, so text can only ever be text.

/** Control characters, and those that reverse the text around them, are made visible. */
function printable(text) {
    return String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g, "\ufffd");
}

/** el("a.quiet", {href}, "text", node, [more]). The properties are optional, and empty children are left out. */
function el(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes.filter(Boolean));
    if (children[0]?.constructor === Object) {
        for (const [key, value] of Object.entries(children.shift())) {
            if (key.startsWith("aria-") || key === "role") {
                element.setAttribute(key, value);
            } else {
                element[key] = value;
            }
        }
    }
    return fill(element, children);
}

/** Replaces the element's children. */
function fill(element, ...children) {
    element.replaceChildren();
    for (const child of children.flat(Infinity)) {
        if (child || child === 0) {
            element.append(child instanceof Node ? child : printable(child));
        }
    }
    return element;
}

function button(text, onclick, label = text) {
    return el("button", {type: "button", onclick, "aria-label": label}, text);
}

/** A labelled menu of [value, text] pairs. */
function choice(label, options, chosen, onChange) {
    const menu = el(
        "select",
        {"aria-label": label},
        options.map(([, text]) => el("option", shortened(text, 110))),
    );
    menu.selectedIndex = Math.max(
        0,
        options.findIndex(([value]) => value === chosen),
    );
    menu.onchange = () => onChange(options[menu.selectedIndex][0]);
    return el("label.choice", el("span", label), menu);
}

/** Whether a metric is better lower or higher. */
function directionChoice(maximize, onChange) {
    const lower = [false, "lower"];
    return choice("Better", [lower, [true, "higher"]], maximize, onChange);
}

function toggle(label, checked, onChange, disabled = false) {
    const box = el("input", {type: "checkbox", checked, disabled, onchange: () => onChange(box.checked)});
    return el("label.toggle", box, label);
}

/** Fills a row of controls afresh, and leaves the keyboard's focus where it was. */
function refill(controls, ...children) {
    const fields = () => [...controls.querySelectorAll("select, input, button")];
    const focused = fields().indexOf(document.activeElement);
    fill(controls, children);
    fields()[focused]?.focus();
}

/** [name, value] pairs. Those with no value are left out. */
function facts(pairs) {
    return el(
        "dl.facts",
        pairs.filter(pair => pair?.[1]).map(([name, value]) => [el("dt", name), el("dd", value)]),
    );
}

/** [figure, meaning] pairs, in large type. */
function tiles(pairs) {
    const tile = ([figure, meaning]) => el("div", el("strong", figure), el("span", meaning));
    return el("div.tiles", pairs.filter(Boolean).map(tile));
}

function badge(text, tone = "") {
    return el(`span.badge.${tone}`, text);
}

function codeBox(text) {
    // Each word is a box of its own, so that no line ends after an option's dashes.
    const code = el(
        "code",
        text.split(/(\s+)/).map((part, index) => (index % 2 === 0 ? el("span", part) : part)),
    );
    const copy = button("Copy", () => {
        // navigator.clipboard is missing on a page served over plain HTTP.
        getSelection().selectAllChildren(code);
        copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
        setTimeout(() => (copy.textContent = "Copy"), 1500);
    });
    return el("div.code", el("pre", code), copy);
}

function card(title, ...children) {
    return el("div.card", title && el("h3", title), children);
}

/** Lays out the page, and returns the places for its navigation and its content. */
function pageFrame(home) {
    const name = [el("span.logo"), "Paretune"];
    const frame = {nav: el("nav"), main: el("main")};
    const brand = home ? el("a.brand", {href: home}, name) : el("span.brand", name);
    document.body.append(el("header", el("div", brand, frame.nav)), frame.main);
    return frame;
}

function pageTitle(title, ...subtitle) {
    return el("div.title", el("h1", title), el("p", subtitle));
}

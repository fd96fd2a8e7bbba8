// Panels describe what they show, and `render` makes the page match. Strings only ever become text
// nodes or attribute values, so nothing that a player or a scenario says can become markup.

/**
 * @typedef {Record<string, any>} Props
 * @typedef {{ tag: string, props: Props, children: Part[] }} Tag
 * @typedef {Tag | string | number | false | null | undefined} Part
 */

const SVG_TAGS = new Set(["svg", "path", "rect", "title"]);
/** @type {WeakMap<Node, Tag>} */
const shown = new WeakMap();

/**
 * @param {string} selector A tag, and any classes after dots.
 * @param {Props} props Attributes, `on...` handlers, and `style` as an object.
 * @param {...(Part | Part[])} children
 * @returns {Tag}
 */
export function h(selector, props = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children: children.flat() };
}

/**
 * Elements are kept where they can be, so that a click or a half-typed name outlives a redraw.
 * @param {Element} parent
 * @param {Part[]} parts One that is false or null shows nothing, but holds its place.
 */
export function render(parent, parts) {
  parts.forEach((part, index) => {
    const old = parent.childNodes[index];
    const node = part && typeof part === "object" ? element(old, part) : text(old, part);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
    if (node !== old && node instanceof HTMLElement && node.autofocus) {
      queueMicrotask(() => node.focus());
    }
  });
  while (parent.childNodes.length > parts.length) parent.lastChild?.remove();
}

/** @param {ChildNode | undefined} old @param {Part} part */
function text(old, part) {
  const data = part || part === 0 ? String(part) : "";
  if (!(old instanceof Text)) return new Text(data);
  if (old.data !== data) old.data = data;
  return old;
}

/** @param {ChildNode | undefined} old @param {Tag} wanted */
function element(old, wanted) {
  const last = old && shown.get(old);
  const fits = last?.tag === wanted.tag && last.props.id === wanted.props.id;
  const node = /** @type {HTMLElement} */ (fits ? old : create(wanted.tag));
  const before = fits ? last.props : {};
  render(node, wanted.children);
  for (const name of Object.keys({ ...before, ...wanted.props })) {
    // A value also changes by itself: the user picks another, or a list's options are replaced.
    const had = name === "value" ? Reflect.get(node, name) : before[name];
    if (had !== wanted.props[name]) assign(node, name, wanted.props[name]);
  }
  shown.set(node, wanted);
  return node;
}

/** @param {string} tag */
function create(tag) {
  return SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
}

/** @param {HTMLElement} node @param {string} name @param {any} value */
function assign(node, name, value) {
  if (name === "style") {
    node.style.cssText = "";
    for (const [key, each] of Object.entries(value ?? {})) node.style.setProperty(key, each);
  } else if (name.startsWith("on") || name === "value" || name === "checked") {
    Reflect.set(node, name, value ?? null);
  } else if (value === false || value == null) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

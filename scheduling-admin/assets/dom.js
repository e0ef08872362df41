// Builds elements, and brings the page in line with them. Strings only ever become text nodes and
// attribute values, so no name or error can turn into markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    // Handlers are properties, which `update` can copy.
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Makes `parent` hold the likes of `wanted`, and keeps the nodes that it has, so that focus,
// selection and typing outlive a refresh. A node with a `data-key` only ever stands for that key:
// a focused button never becomes another job's.
export function updateChildren(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), identity);
  const nodes = wanted.map((node) => {
    const existing = spare.get(identity(node))?.pop();
    return existing ? update(existing, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving a node drops its focus, so the others move around the one that holds it.
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function update(node, wanted) {
  if (node instanceof Text) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const handler of ["onclick", "oninput", "onsubmit"]) node[handler] = wanted[handler];
  if (node.type === "search" && node !== document.activeElement) node.value = wanted.value;
  updateChildren(node, [...wanted.childNodes]);
  return node;
}

// What is shown stands after the `#`, so that links, bookmarks and the back button work.

export const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const link = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

// A link to the same page with some keys changed.
export const linkWith = (changes) => link({ ...current(), ...changes });

// Goes there with no step in the history, as for each letter of a search.
export const replaceWith = (changes) => location.replace(linkWith(changes));

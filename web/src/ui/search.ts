/** Whether the text holds every word of the search, in any order and letter case. */
export function matches(search: string, text: string) {
  const plain = (words: string) => words.normalize().toLowerCase();
  return plain(search)
    .split(/\s+/)
    .every((word) => plain(text).includes(word));
}

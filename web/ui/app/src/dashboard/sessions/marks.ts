/** The words that a search marked in a turn, for the reader. They are a session's, so no address holds them. */
const marked = new Map<string, string[]>();

export const keepMarks = (session: string, turn: number, words: string[]) =>
  marked.set(`${session} ${turn}`, words);

export const marksOf = (session: string, turn?: number) => marked.get(`${session} ${turn}`) ?? [];

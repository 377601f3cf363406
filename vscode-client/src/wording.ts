// The server marks code with backticks. VS Code's own languages put it in single quotes.
export function withoutBackticks(text: string): string {
  return text.replace(/`([^`\n]+)`/g, "'$1'");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

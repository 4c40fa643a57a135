const encoder = new TextEncoder();

export function utf8Length(text: string): number {
  return encoder.encode(text).length;
}

/** At most `longest` characters, a marker included. */
export function cut(text: string, longest: number): string {
  const marker = " [cut]";
  return text.length <= longest ? text : text.slice(0, longest - marker.length) + marker;
}

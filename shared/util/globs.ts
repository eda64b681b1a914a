import picomatch from "picomatch";
import { RE2JS } from "re2js";

// Parentheses are literal: they are common in real paths, such as route groups.
export function literalParentheses(pattern: string): string {
  return pattern.replace(/[()]/g, "\\$&");
}

/** As in `.gitignore`: a pattern with no slash matches at any depth, and a folder matches all that it holds. */
export function pathMatcher(patterns: readonly string[], { ignoreCase = false } = {}): (path: string) => boolean {
  const expanded = patterns.flatMap((pattern) => {
    const trimmed = literalParentheses(pattern.normalize()).replace(/\/$/, "");
    const rooted = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
    return rooted ? [rooted, `${rooted}/**`] : [];
  });
  if (expanded.length === 0) return () => false;
  const matches = picomatch(expanded, { dot: true, posix: true, nocase: ignoreCase, flags: ignoreCase ? "si" : "s" });
  return (path) => matches(path.normalize());
}

/** For names that are not paths, such as `acme/*` or `@types/*`. */
export function matchesName(name: string, patterns: readonly string[]): boolean {
  return (
    patterns.length > 0 && picomatch.isMatch(name, [...patterns], { dot: true, posix: true, nocase: true, bash: true })
  );
}

/** For free text, such as a check's name, in which only `*` is special. */
export function matchesText(text: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => {
    const parts = pattern.split("*").map((part) => RE2JS.quote(part));
    return RE2JS.compile(parts.join(".*"), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL).matches(text);
  });
}

/** For regular expressions, which must match the whole text. One that does not compile matches nothing. */
export function expressionMatcher(patterns: readonly string[]): (text: string) => boolean {
  const compiled = patterns.flatMap((pattern) => {
    try {
      return RE2JS.compile(literalParentheses(pattern), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
    } catch {
      return [];
    }
  });
  return (text) => compiled.some((expression) => expression.matches(text));
}

export function isValidGlob(pattern: string): boolean {
  if (/\\[\w*]/.test(pattern) || /^\.?\/$/.test(pattern)) return false;
  try {
    picomatch.makeRe(literalParentheses(pattern), { strictBrackets: true, debug: true });
    return true;
  } catch {
    return false;
  }
}

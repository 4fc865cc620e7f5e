// Possible expansions of medieval abbreviations. Only search uses them: the published text stays diplomatic.
import { toSearchKey } from './normalise.ts';

/** Patterns of abbreviation signs in lower-case NFD text, and their expansions, most probable first. */
const SIGNS: [sign: string, letters: string[]][] = [
  ['q[\uf1ac;ꝫʒ]', ['que']],
  ['b[\uf1ac;ꝫʒ]', ['bus']],
  ['s[\uf1acꝫʒ]$', ['sed', 'set']],
  ['[\uf1acꝫʒ]', ['et', 'm']],
  ['q[\u0303\u0304]', ['que', 'quae', 'quam']],
  ['p[\u0303\u0304\u033e]', ['pre', 'prae']],
  ['t[\u0303\u0304]', ['ter', 'tur']],
  ['q\u0365', ['qui']],
  ['q\u0366', ['quo']],
  ['q[\u0363\u1dd3]', ['qua', 'quam']],
  ['(?<=[aeiouy])[\u0303\u0304]', ['m', 'n']],
  ['(?<=m)[\u0303\u0304]', ['en']],
  ['e\u0328', ['ae', 'oe']],
  ['[⁊&]', ['et']],
  ['ꝑ', ['per', 'par', 'por']],
  ['ꝓ', ['pro']],
  ['ꝯ', ['con', 'com', 'cum']],
  ['ꝰ', ['us', 'os']],
  ['ꝵ', ['rum']],
  ['ꝙ', ['quod', 'quam']],
  ['ꝗ', ['qui']],
  ['[\u033e\u035b]', ['er', 're']],
  ['\u1dd1', ['ur']],
  ['\u0365', ['ri', 'i']],
  ['[\u0363\u1dd3]', ['ra', 'a']],
  ['\u0364', ['re', 'e']],
  ['\u0366', ['ro', 'o']],
  ['\\^', ['']],
];
const ANY_SIGN = new RegExp(SIGNS.map(([sign]) => `(${sign})`).join('|'), 'u');

/** Stems of contractions, as `abbreviated:expanded`. The inflection that follows is kept. */
const STEMS = `dn:domin xp:christ xr:christ ih:ies sc:sanct nr:nostr ur:uestr gr:grati gl:glori eccl:ecclesi ep:episcop
  apl:apostol ppl:popul scl:saecul scl:secul om:omn fr:fratr pr:patr mr:matr ho:homin no:nomin ai:anim mi:misericordi
  sp:spirit tp:tempor lr:litter ltr:litter bt:beat dc:dict fc:fact pb:presbyter an:ann cl:cheual`;
const ENDING = /^(a|ae|am|arum|as|e|em|es|i|ia|ibus|is|o|orum|os|u|ui|um|us)$/;
/** In a contraction, these letters stand for a whole ending. */
const ABBREVIATED_ENDINGS: Record<string, string[]> = { s: ['us', 'is'], m: ['um', 'em'], r: ['er'], c: ['us'] };

const WHOLE_WORDS = `ds:deus di:dei do:deo dm:deum e:est ee:esse et:esset n:non s:sunt st:sunt qd:quod qm:quoniam
  qm:quam qr:quia aut:autem au:autem ul:uel l:uel ul:uelut tn:tamen tm:tantum nc:nunc tc:tunc h:hoc h:hec h:haec p:post
  oia:omnia oms:omnes oi:omni ois:omnis sic:sicut scdm:secundum sm:secundum igr:igitur g:ergo nob:nobis uob:uobis
  dr:dicitur hre:habere ht:habet hnt:habent pr:pater fr:frater mr:mater nr:noster ur:uester ihs:ihesus ihu:ihesu
  ihm:ihesum isrl:israel ihrlm:ierusalem mlt:moult mlt:molt mlt:mout nre:nostre ure:uostre chr:cheualier
  chrs:cheualiers bn:bene bn:bien ipe:ipse ipi:ipsi ipo:ipso ipm:ipsum ipa:ipsa ihu:iesu ihc:iesus dho:dicho dha:dicha`;

function parseExpansionTable(text: string): Map<string, string[]> {
  const map = new Map<string, string[]>();
  for (const [abbreviated, expanded] of text.split(/\s+/).map((pair) => pair.split(':'))) {
    map.set(abbreviated, [...(map.get(abbreviated) ?? []), expanded]);
  }
  return map;
}

const stems = parseExpansionTable(STEMS);
const wholeWords = parseExpansionTable(WHOLE_WORDS);

/** A stroke through or over a letter. Accents are not signs of abbreviation. */
const STROKE = /[\u0303\u0304\u0305\u0335\u033e\u035b\u0363-\u036fłđħꝉƀ]/u;
/** No unabbreviated word has these prefixes, so the stroke is not required. */
const CONTRACTION_PREFIX = /^(dn|xp|ih[scum]$|nr|qd|scd|scm|scs|mlt)/;
const MAX_EXPANSIONS = 8;

/** The search keys of the words that `word` may abbreviate, excluding its own. */
export function listExpansions(word: string): string[] {
  const letters = word.normalize('NFD').toLowerCase();
  const abbreviated = toSearchKey(word);
  const isContraction = STROKE.test(letters) || CONTRACTION_PREFIX.test(abbreviated);
  if (!isContraction && !ANY_SIGN.test(letters)) return [];
  const candidates = [
    ...(isContraction ? expandContraction(abbreviated) : []),
    ...expandSigns(letters).map(toSearchKey),
  ];
  return [...new Set(candidates)].filter((expanded) => expanded && expanded !== abbreviated).slice(0, MAX_EXPANSIONS);
}

function expandContraction(abbreviated: string): string[] {
  const expansions = [...(wholeWords.get(abbreviated) ?? [])];
  for (let length = 2; length <= 4; length++) {
    const suffix = abbreviated.slice(length);
    const endings = ENDING.test(suffix) ? [suffix] : suffix.length === 1 ? (ABBREVIATED_ENDINGS[suffix] ?? []) : [];
    for (const stem of stems.get(abbreviated.slice(0, length)) ?? [])
      expansions.push(...endings.map((ending) => stem + ending));
  }
  return expansions;
}

function expandSigns(letters: string): string[] {
  const match = ANY_SIGN.exec(letters);
  if (!match) return [letters];
  const [, choices] = SIGNS[match.slice(1).findIndex(Boolean)];
  const suffixes = expandSigns(letters.slice(match.index + match[0].length));
  const prefix = letters.slice(0, match.index);
  return suffixes.flatMap((suffix) => choices.map((choice) => prefix + choice + suffix)).slice(0, MAX_EXPANSIONS);
}

// The bundled language files, on text alone.
import { expect, test } from 'vitest';
import { LANGUAGE_CODES } from '../../src/domain/languages.ts';
import { loadDecodingContexts } from '../../src/recognition/language/decoding-context.ts';
import { bundledModel } from '../support/pages.ts';

const SAMPLES: [language: string | undefined, text: string][] = [
  ['la', 'Sciant presentes et futuri quod ego dedi et concessi et hac presenti carta mea confirmaui'],
  ['fr', "J'ai bien reçu la lettre que vous m'avez fait l'honneur de m'écrire le douze de ce mois"],
  ['fr', 'Quant li rois ot ce dit si sen parti et uint en la cite ou il troua ses cheualiers'],
  ['en', 'I have received your letter of the twelfth and shall answer it as soon as I am able'],
  ['enm', 'And whanne þe kyng herde þat he was ful wroþ and seyde to hem þat þei schulden goo'],
  ['ang', 'Fæder ure þu þe eart on heofonum si þin nama gehalgod gewurþe ðin willa on eorðan'],
  ['ang', 'sƿa sƿa ƿe forgyfað urum gyltendum ⁊ ne gelæd þu us on costnunge ac alys us of yfele'],
  ['de', 'Ich habe Ihren Brief vom zwölften erhalten und werde ihn so bald als möglich beantworten'],
  ['it', 'Ho ricevuto la sua lettera del giorno dodici e le risponderò quanto prima mi sarà possibile'],
  ['es', 'Sepan quantos esta carta vieren como yo don Alfonso por la gracia de Dios rey de Castilla'],
  ['nl', 'Ik heb uwen brief van den twaalfden wel ontvangen en zal dien zoo spoedig mogelijk beantwoorden'],
  ['ca', 'He rebut la vostra carta del dia dotze i us respondré tan aviat com pugui amb totes les notícies'],
  [undefined, 'Jeg har modtaget Deres Brev af den tolvte og skal besvare det saa snart som muligt'],
  [undefined, 'Obdržel jsem váš dopis ze dne dvanáctého a odpovím na něj, jakmile to bude možné'],
  [undefined, 'Recebi a sua carta do dia doze e não deixarei de lhe responder com toda a atenção'],
  [undefined, 'Olen saanut kirjeenne kahdenneltatoista päivältä ja vastaan siihen niin pian kuin voin'],
];

test.each(SAMPLES)('the language is %s: %s', async (language, text) => {
  const [context] = await loadDecodingContexts(bundledModel, [{ text, sharpness: 0 }]);
  expect(context.languageTag).toBe(language);
  expect(context.hasLanguageModel).toBe(language !== undefined);
});

test('every bundled language has a sample', () => {
  expect(new Set(SAMPLES.flatMap(([language]) => language ?? []))).toEqual(new Set(LANGUAGE_CODES));
});

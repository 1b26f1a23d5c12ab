// Work that an earlier release stored in the browser, brought to today's form.

const wordingOf = ({ caption, alt_text }) => ({ caption, alt_text });

/** A photo of version 1. It gets no digest, which marks its file as one to be read again. */
export function fromVersion1({
  id,
  name,
  facts,
  fileFacts,
  fileWarnings,
  orderWarnings,
  drafts,
  chosen,
  isOrderConfirmed,
}) {
  const basisOf = ({ file_warning, ...basis }) => ({
    ...basis,
    instructions: "",
    roster: "",
    order_unknown: file_warning.some((text) => orderWarnings.includes(text)) ? "yes" : "",
  });
  const draftOf = (draft) => ({ ...wordingOf(draft), written: draft.written, basis: basisOf(draft.basis) });
  const approval = (drafts[chosen]?.approved ? drafts[chosen] : Object.values(drafts).find((draft) => draft.approved))
    ?.approved;
  return {
    id,
    name,
    chosen,
    isOrderConfirmed: isOrderConfirmed || facts.people !== fileFacts.people,
    typed: Object.fromEntries(Object.entries(facts).filter(([fact, value]) => value !== fileFacts[fact])),
    file: {
      facts: { ...fileFacts, instructions: "" },
      warnings: fileWarnings,
      order_warnings: orderWarnings,
      is_order_known: !orderWarnings.length,
      held_back: [],
    },
    drafts: Object.fromEntries(Object.entries(drafts).map(([model, draft]) => [model, draftOf(draft)])),
    ...(approval && { approved: basisOf(approval), kept: { article: approval.article, headline: approval.headline } }),
  };
}

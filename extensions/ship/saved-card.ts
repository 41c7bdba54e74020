import type { SavedCard } from "./journey.ts";

/** Every saved state holds the card. The conversation gets all of it. */
const MAX_KEPT_CHARS = 8000;

/** A card that states no criteria stays whole, because the rater must find them in its text. */
export function cardToSave(card: SavedCard): SavedCard {
  if (card.criteria.length === 0) return card;
  return { ...card, description: card.description.slice(0, MAX_KEPT_CHARS).toWellFormed() };
}

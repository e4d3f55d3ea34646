#include "runtime/learn/latent/chain.h"

#include <string.h>

// Rounding must not take a count below 0, where it could outweigh a weak prior.
static double changed(double count, double change) {
    return count + change > 1e-9 ? count + change : 0;
}

static void count_emission(Latent *latent, uint32_t state, Symbol symbol, double change) {
    size_t index = (size_t)symbol * latent->width + state;
    latent->emit_counts[index] = changed(latent->emit_counts[index], change);
    latent->emit_weights[index] =
        (float)(latent->emit_counts[index] + latent->strengths.emit * latent->emit_base[symbol]);
    double total = latent->state_totals[state] + change;
    latent->state_totals[state] = total > latent->strengths.emit ? total : latent->strengths.emit;
    latent->state_scales[state] = 1 / (float)latent->state_totals[state];
}

static void count_move(Latent *latent, uint32_t row, const float *base, uint32_t target, double change) {
    size_t index = (size_t)row * latent->width + target;
    double strength = latent_row_strength(latent, row);
    latent->move_counts[index] = changed(latent->move_counts[index], change);
    latent->move_weights[index] = (float)(latent->move_counts[index] + strength * base[target]);
    double total = latent->row_totals[row] + change;
    latent->row_totals[row] = total > strength ? total : strength;
    latent->row_scales[row] = 1 / (float)latent->row_totals[row];
}

static void count_path(Latent *latent, const Piece *piece, const uint16_t *path, double change) {
    count_move(latent, piece->opens ? ROW_START : ROW_RESUME, latent_row_base(latent, ROW_START), path[0],
               change);
    for (uint32_t at = 0; at < piece->length; at++) {
        Symbol symbol = piece->symbols[at];
        const float *base = latent->move_base + (latent->tied ? 0 : (size_t)symbol * latent->width);
        count_emission(latent, path[at], symbol, change);
        count_move(latent, latent_row(latent, path[at], symbol), base, path[at + 1], change);
    }
    if (piece->closes)
        count_emission(latent, path[piece->length], latent->symbols, change);
}

bool chain_start(Context *context, Chain *chain, Latent *latent, Beam *beam, const Pieces *copies) {
    *chain = (Chain){latent, beam, copies, ALLOCATE(context, copies->steps, uint16_t)};
    uint16_t *path = chain->paths;
    if (path == NULL)
        return false;
    for (size_t index = 0; index < copies->count && keep_going(context); index++) {
        beam_forward(beam, latent, &copies->items[index]);
        beam_sample(beam, latent, &copies->items[index], path);
        path += copies->items[index].length + 1;
    }
    if (context_failed(context))
        return false;
    memset(latent->emit_counts, 0, latent_size(latent) * sizeof(double));
    latent_refresh(latent, 0);
    path = chain->paths;
    for (size_t index = 0; index < copies->count && keep_going(context); index++) {
        count_path(latent, &copies->items[index], path, copies->items[index].weight);
        path += copies->items[index].length + 1;
    }
    return !context_failed(context);
}

bool chain_sweep(Context *context, Chain *chain, double *loglik) {
    uint16_t *path = chain->paths;
    *loglik = 0;
    for (size_t index = 0; index < chain->copies->count; index++) {
        const Piece *piece = &chain->copies->items[index];
        count_path(chain->latent, piece, path, -piece->weight);
        *loglik += piece->weight * beam_forward(chain->beam, chain->latent, piece);
        beam_sample(chain->beam, chain->latent, piece, path);
        count_path(chain->latent, piece, path, piece->weight);
        path += piece->length + 1;
        if (!keep_going(context))
            return false;
    }

    return true;
}

void chain_clear(Chain *chain) {
    release(chain->paths);
    *chain = (Chain){0};
}

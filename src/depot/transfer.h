/* The verbs of puts and gets. Each lends a client a buffer, or takes the last one back. */
#ifndef RL_DEPOT_TRANSFER_H
#define RL_DEPOT_TRANSFER_H

#include "depot/exchange.h"

RL_MUST_CHECK rl_status rl_transfer_reserve(rl_exchange *x, rl_error *err);
RL_MUST_CHECK rl_status rl_transfer_commit(rl_exchange *x, rl_error *err);
RL_MUST_CHECK rl_status rl_transfer_fetch(rl_exchange *x, rl_error *err);
RL_MUST_CHECK rl_status rl_transfer_complain(rl_exchange *x, rl_error *err);

/* Ends a loan, which may be of nothing. */
void rl_loan_settle(rl_version_shelf *shelf, const rl_loan *loan);

#endif

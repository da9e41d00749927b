// Working out pure operations on constants.
#ifndef TRANSLATOR_IR_FOLD_H
#define TRANSLATOR_IR_FOLD_H

#include "translator/ir/builder.h"

// Gives the constant result if every host would agree on it, and otherwise makes the node.
ir_ref slf_ir_fold(ir_builder *ir, uint32_t head, ir_ref a, ir_ref b, ir_ref c, ir_ref d);

#endif

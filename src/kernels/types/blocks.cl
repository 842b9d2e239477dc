// Every block-quantised type. Addresses count bytes, and common/block_weights.cl does the reading.

#define BLOCKS_T uchar
#define BLOCKS_BYTES 1

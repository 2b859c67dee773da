#include "textflag.h"
#include "go_asm.h"

// Go's assembler lacks these. Their operands are register numbers, with the result last. An input has seven bits, so
// SDOT may take it as signed.
#define SDOT(n, m, lane, d) WORD $(0x4f80e000 | (lane&1)<<21 | m<<16 | (lane>>1)<<11 | n<<5 | d)
#define SCVTF(n, d) WORD $(0x4e21d800 | n<<5 | d)
#define FMUL(n, m, d) WORD $(0x6e20dc00 | m<<16 | n<<5 | d)
#define FADD(n, m, d) WORD $(0x4e20d400 | m<<16 | n<<5 | d)

// V0 to V11 hold the sums of three rows by sixteen columns, V12 to V14 sixteen inputs of each row, and V16 to V19 four
// weights of each column.
#define ROW(m, lane, a, b, c, d) SDOT(16, m, lane, a); SDOT(17, m, lane, b); SDOT(18, m, lane, c); SDOT(19, m, lane, d)
#define FOUR_TERMS(lane) \
	VLD1.P 64(R1), [V16.B16, V17.B16, V18.B16, V19.B16]; \
	ROW(12, lane, 0, 1, 2, 3);                           \
	ROW(13, lane, 4, 5, 6, 7);                           \
	ROW(14, lane, 8, 9, 10, 11)

// FINISH scales a row's sums by V16 to V19, and adds what the row held.
#define SCALE(scale, held, sum) SCVTF(sum, sum); FMUL(sum, scale, sum); FADD(sum, held, sum)
#define FINISH(row, a, b, c, d) \
	VLD1 (row), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	SCALE(16, 20, a); SCALE(17, 21, b); SCALE(18, 22, c); SCALE(19, 23, d)

// func multiplyBytesNEON(t *byteTile)
TEXT ·multiplyBytesNEON(SB), NOSPLIT, $0-8
	MOVD t+0(FP), R0
	MOVD byteTile_weights(R0), R1
	MOVD byteTile_starts(R0), R2
	MOVD byteTile_scales(R0), R3
	MOVD (byteTile_c+0)(R0), R4
	MOVD (byteTile_c+24)(R0), R5
	MOVD (byteTile_c+48)(R0), R6
	MOVD (byteTile_c+8)(R0), R7

panel:
	MOVD   (byteTile_a+0)(R0), R8
	MOVD   (byteTile_a+24)(R0), R9
	MOVD   (byteTile_a+48)(R0), R10
	MOVD   (byteTile_a+8)(R0), R11
	VLD1   (R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1   (R2), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R2), [V8.S4, V9.S4, V10.S4, V11.S4]

sixteenTerms:
	VLD1.P 16(R8), [V12.B16]
	VLD1.P 16(R9), [V13.B16]
	VLD1.P 16(R10), [V14.B16]
	FOUR_TERMS(0)
	FOUR_TERMS(1)
	FOUR_TERMS(2)
	FOUR_TERMS(3)
	SUBS   $16, R11
	BGT    sixteenTerms

	// All rows are read before any is written, since they may be the same.
	VLD1.P 64(R3), [V16.S4, V17.S4, V18.S4, V19.S4]
	FINISH(R4, 0, 1, 2, 3)
	FINISH(R5, 4, 5, 6, 7)
	FINISH(R6, 8, 9, 10, 11)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R4)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R5)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R6)
	SUBS   $16, R7
	BGT    panel
	RET

#include "textflag.h"
#include "go_asm.h"

DATA ones<>+0(SB)/8, $0x0001000100010001
DATA ones<>+8(SB)/8, $0x0001000100010001
DATA ones<>+16(SB)/8, $0x0001000100010001
DATA ones<>+24(SB)/8, $0x0001000100010001
GLOBL ones<>(SB), RODATA|NOPTR, $32

// Y0 to Y5 hold the 32-bit sums of three rows by sixteen columns, and Y6 to Y11 the 16-bit sums of the last few terms.
// FIRST and NEXT multiply four inputs of a row by the weights in Y12 and Y13.
#define WEIGHTS(k) VMOVDQU (16*k)(SI), Y12; VMOVDQU (16*k+32)(SI), Y13
#define FIRST(a, lo, hi) VPBROADCASTD (a)(AX*1), Y14; VPMADDUBSW Y12, Y14, lo; VPMADDUBSW Y13, Y14, hi
#define NEXT(k, a, lo, hi) \
	VPBROADCASTD k(a)(AX*1), Y14; \
	VPMADDUBSW   Y12, Y14, Y15;   \
	VPMADDUBSW   Y13, Y14, Y14;   \
	VPADDW       Y15, lo, lo;     \
	VPADDW       Y14, hi, hi
#define ROWS(k) WEIGHTS(k); NEXT(k, R8, Y6, Y7); NEXT(k, R9, Y8, Y9); NEXT(k, R10, Y10, Y11)
#define WIDEN(narrow, wide) VPMADDWD Y15, narrow, narrow; VPADDD narrow, wide, wide

#define SCALE(c, lo, hi) \
	VCVTDQ2PS lo, lo;              \
	VCVTDQ2PS hi, hi;              \
	VMULPS    Y12, lo, lo;         \
	VMULPS    Y13, hi, hi;         \
	VADDPS    (c)(DX*4), lo, lo;   \
	VADDPS    32(c)(DX*4), hi, hi
#define STORE(c, lo, hi) VMOVUPS lo, (c)(DX*4); VMOVUPS hi, 32(c)(DX*4)

// func multiplyBytesAVX2(t *byteTile)
TEXT ·multiplyBytesAVX2(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), DI
	MOVQ byteTile_weights(DI), SI
	MOVQ (byteTile_a+8)(DI), CX
	MOVQ (byteTile_a+0)(DI), R8
	MOVQ (byteTile_a+24)(DI), R9
	MOVQ (byteTile_a+48)(DI), R10
	MOVQ (byteTile_c+0)(DI), R11
	MOVQ (byteTile_c+24)(DI), R12
	MOVQ (byteTile_c+48)(DI), R13
	XORQ DX, DX

panel:
	MOVQ    byteTile_starts(DI), BX
	VMOVDQU (BX)(DX*4), Y0
	VMOVDQU 32(BX)(DX*4), Y1
	VMOVDQA Y0, Y2
	VMOVDQA Y1, Y3
	VMOVDQA Y0, Y4
	VMOVDQA Y1, Y5
	XORQ    AX, AX
	PCALIGN $32

sixteenTerms:
	WEIGHTS(0)
	FIRST(R8, Y6, Y7)
	FIRST(R9, Y8, Y9)
	FIRST(R10, Y10, Y11)
	ROWS(4)
	ROWS(8)
	ROWS(12)
	VMOVDQU ones<>(SB), Y15
	WIDEN(Y6, Y0)
	WIDEN(Y7, Y1)
	WIDEN(Y8, Y2)
	WIDEN(Y9, Y3)
	WIDEN(Y10, Y4)
	WIDEN(Y11, Y5)
	ADDQ    $256, SI
	ADDQ    $16, AX
	CMPQ    AX, CX
	JLT     sixteenTerms

	// All rows are read before any is written, since they may be the same.
	MOVQ    byteTile_scales(DI), BX
	VMOVUPS (BX)(DX*4), Y12
	VMOVUPS 32(BX)(DX*4), Y13
	SCALE(R11, Y0, Y1)
	SCALE(R12, Y2, Y3)
	SCALE(R13, Y4, Y5)
	STORE(R11, Y0, Y1)
	STORE(R12, Y2, Y3)
	STORE(R13, Y4, Y5)
	ADDQ    $16, DX
	CMPQ    DX, (byteTile_c+8)(DI)
	JLT     panel
	VZEROUPPER
	RET

// Each of three rows has four registers of sums, one for each panel. The weights are in Z12 to Z15.
#define START(k, a, b, c) VMOVDQU32 (64*k)(BX)(DX*4), a; VMOVDQA32 a, b; VMOVDQA32 a, c
#define DOT(row, a, b, c, d) \
	VPBROADCASTD (row)(AX*1), Z16; \
	VPDPBUSD     Z12, Z16, a;      \
	VPDPBUSD     Z13, Z16, b;      \
	VPDPBUSD     Z14, Z16, c;      \
	VPDPBUSD     Z15, Z16, d
#define ADD(k, row, sums) VCVTDQ2PS sums, sums; VMULPS (64*k)(BX)(DX*4), sums, sums; VADDPS (64*k)(row)(DX*4), sums, sums

// As above, all rows are read before any is written.
#define FINISH(k, a, b, c) \
	ADD(k, R11, a);               \
	ADD(k, R12, b);               \
	ADD(k, R13, c);               \
	VMOVUPS a, (64*k)(R11)(DX*4); \
	VMOVUPS b, (64*k)(R12)(DX*4); \
	VMOVUPS c, (64*k)(R13)(DX*4)

// func multiplyBytesVNNI(t *byteTile)
TEXT ·multiplyBytesVNNI(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), DI
	MOVQ byteTile_weights(DI), SI
	MOVQ (byteTile_a+8)(DI), CX
	MOVQ (byteTile_a+0)(DI), R8
	MOVQ (byteTile_a+24)(DI), R9
	MOVQ (byteTile_a+48)(DI), R10
	MOVQ (byteTile_c+0)(DI), R11
	MOVQ (byteTile_c+24)(DI), R12
	MOVQ (byteTile_c+48)(DI), R13
	MOVQ CX, R14
	SHLQ $4, R14                   // the bytes of a panel
	XORQ DX, DX

panels:
	MOVQ byteTile_starts(DI), BX
	START(0, Z0, Z4, Z8)
	START(1, Z1, Z5, Z9)
	START(2, Z2, Z6, Z10)
	START(3, Z3, Z7, Z11)
	LEAQ (SI)(R14*2), BX         // the third panel
	XORQ AX, AX
	PCALIGN $32

fourTerms:
	VMOVDQU32 (SI), Z12
	VMOVDQU32 (SI)(R14*1), Z13
	VMOVDQU32 (BX), Z14
	VMOVDQU32 (BX)(R14*1), Z15
	DOT(R8, Z0, Z1, Z2, Z3)
	DOT(R9, Z4, Z5, Z6, Z7)
	DOT(R10, Z8, Z9, Z10, Z11)
	ADDQ      $64, SI
	ADDQ      $64, BX
	ADDQ      $4, AX
	CMPQ      AX, CX
	JLT       fourTerms

	LEAQ (BX)(R14*1), SI
	MOVQ byteTile_scales(DI), BX
	FINISH(0, Z0, Z4, Z8)
	FINISH(1, Z1, Z5, Z9)
	FINISH(2, Z2, Z6, Z10)
	FINISH(3, Z3, Z7, Z11)
	ADDQ $64, DX
	CMPQ DX, (byteTile_c+8)(DI)
	JLT  panels
	VZEROUPPER
	RET

#include "go_asm.h"
#include "textflag.h"

// The names follow fillPortable.
#define COUNT0 Y0
#define COUNT1 Y1
#define COUNT2 Y2
#define ALIVE  Y3
#define HN     Y4
#define HZ     Y5
#define D0     Y6
#define T0     Y7
#define T1     Y8
#define VP     Y9
#define VN     Y10
#define ONES   Y15

// CELL fills the cell of diagonal CX. DI points at that diagonal's place in cells, SI at the
// column's position in this block, and R14 at the same in the block ahead.
#define CELL \
	MOVL    (R8)(CX*4), AX   \
	PREFETCHT0 (R14)(AX*1)   \
	VMOVDQU 64(DI), VP       \
	VMOVDQU 96(DI), VN       \
	VPOR    (SI)(AX*1), VN, D0 \
	VPOR    HN, D0, D0       \
	VPANDN  HZ, D0, T0       \
	VPOR    HN, T0, T0       \
	VPANDN  D0, HZ, T1       \
	VMOVDQU T0, (DI)         \
	VMOVDQU T1, 32(DI)       \
	VPAND   VP, D0, HN       \
	VPOR    VP, D0, HZ       \
	VPANDN  HZ, VN, HZ       \
	ADDQ    $64, DI          \
	INCQ    CX

// START sets every lane of a bit of the count to the complement of the lowest bit of AX, and drops that bit.
#define START(x, y) \
	SHRQ         $1, AX \
	SBBQ         CX, CX \
	NOTQ         CX     \
	VMOVQ        CX, x  \
	VPBROADCASTQ x, y

// COUNT adds the complement of D0 to the three low bits of the count, and leaves the carry in T0.
#define COUNT \
	VPXOR ONES, D0, T1       \
	VPAND T1, COUNT0, T0     \
	VPXOR T1, COUNT0, COUNT0 \
	VPAND T0, COUNT1, T1     \
	VPXOR T0, COUNT1, COUNT1 \
	VPAND T1, COUNT2, T0     \
	VPXOR T1, COUNT2, COUNT2

// CARRY adds T0 to a higher bit of the count, and leaves the carry there.
#define CARRY(bit) \
	VPXOR   (band_count+32*bit)(BX), T0, T1 \
	VPAND   (band_count+32*bit)(BX), T0, T0 \
	VMOVDQU T1, (band_count+32*bit)(BX)

// func fillAVX2(b *band, block *byte) bool
TEXT ·fillAVX2(SB), NOSPLIT, $0-17
	MOVQ     b+0(FP), BX
	MOVQ     block+8(FP), SI
	MOVQ     band_rows(BX), R8
	MOVQ     band_columns(BX), R9
	MOVQ     band_step(BX), R10
	MOVQ     band_width(BX), R11
	MOVQ     band_above(BX), R12
	MOVQ     band_cells(BX), R13
	MOVQ     band_slack(BX), DX
	VMOVDQU  band_alive(BX), ALIVE
	VPCMPEQB ONES, ONES, ONES

	MOVQ DX, AX
	START(X0, COUNT0)
	START(X1, COUNT1)
	START(X2, COUNT2)
	SHRQ $3, DX                   // from here on, not zero if the count is wide
	JZ   cells
	LEAQ (band_count+96)(BX), DI
	LEAQ (band_count+256)(BX), R14

high:
	START(X7, T0)
	VMOVDQU T0, (DI)
	ADDQ    $32, DI
	CMPQ    DI, R14
	JB      high

cells:
	MOVQ    R13, DI
	XORQ    CX, CX
	VPXOR   T0, T0, T0

rising:
	VMOVDQU T0, (DI)
	VMOVDQU ONES, 32(DI)
	ADDQ    $64, DI
	INCQ    CX
	CMPQ    CX, band_rising(BX)
	JB      rising

falling:
	VMOVDQU ONES, (DI)
	VMOVDQU T0, 32(DI)
	ADDQ    $64, DI
	INCQ    CX
	CMPQ    CX, R11
	JBE     falling

column:
	MOVQ  band_ahead(BX), R14
	ADDQ  SI, R14
	MOVQ  R13, DI
	XORQ  CX, CX
	VPXOR HN, HN, HN
	VPXOR HZ, HZ, HZ

upper:
	CELL
	CMPQ CX, R12
	JBE  upper

	COUNT
	TESTQ DX, DX
	JZ    counted
	CARRY(3)
	CARRY(4)
	CARRY(5)
	CARRY(6)
	CARRY(7)

counted:
	VPANDN ALIVE, T0, ALIVE
	VPTEST ALIVE, ALIVE
	JZ     done
	CMPQ   CX, R11
	JAE    next

lower:
	CELL
	CMPQ CX, R11
	JB   lower

next:
	ADDQ R10, SI
	ADDQ $4, R8
	DECQ R9
	JNZ  column

	VMOVDQU COUNT0, (band_count+0)(BX)
	VMOVDQU COUNT1, (band_count+32)(BX)
	VMOVDQU COUNT2, (band_count+64)(BX)

done:
	VMOVDQU ALIVE, band_alive(BX)
	VPTEST  ALIVE, ALIVE
	SETNE   ret+16(FP)
	VZEROUPPER
	RET

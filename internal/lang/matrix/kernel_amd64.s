#include "textflag.h"

// A tile is twelve slices of 24 bytes: six rows of a, then six of c.
#define LOAD(row, lo, hi) MOVQ (144+24*row)(DI), AX; VMOVUPS (AX)(DX*4), lo; VMOVUPS 32(AX)(DX*4), hi
#define STORE(row, lo, hi) MOVQ (144+24*row)(DI), AX; VMOVUPS lo, (AX)(DX*4); VMOVUPS hi, 32(AX)(DX*4)
#define ROW(a, x, lo, hi) VBROADCASTSS (a)(AX*4), x; VFMADD231PS Y12, x, lo; VFMADD231PS Y13, x, hi

// func multiplyTileAVX2(t *tile, b []float32, depth, step int)
TEXT ·multiplyTileAVX2(SB), NOSPLIT, $0-48
	MOVQ t+0(FP), DI
	MOVQ b_base+8(FP), SI
	MOVQ step+40(FP), BX
	MOVQ 0(DI), R8
	MOVQ 24(DI), R9
	MOVQ 48(DI), R10
	MOVQ 72(DI), R11
	MOVQ 96(DI), R12
	MOVQ 120(DI), R13
	XORQ DX, DX

panel:
	LOAD(0, Y0, Y1)
	LOAD(1, Y2, Y3)
	LOAD(2, Y4, Y5)
	LOAD(3, Y6, Y7)
	LOAD(4, Y8, Y9)
	LOAD(5, Y10, Y11)
	MOVQ depth+32(FP), CX
	XORQ AX, AX
	PCALIGN $32

term:
	VMOVUPS (SI), Y12
	VMOVUPS 32(SI), Y13
	ROW(R8, Y14, Y0, Y1)
	ROW(R9, Y15, Y2, Y3)
	ROW(R10, Y14, Y4, Y5)
	ROW(R11, Y15, Y6, Y7)
	ROW(R12, Y14, Y8, Y9)
	ROW(R13, Y15, Y10, Y11)
	ADDQ $64, SI
	ADDQ BX, AX
	DECQ CX
	JNZ  term

	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	ADDQ $16, DX
	CMPQ DX, 152(DI)
	JLT  panel
	VZEROUPPER
	RET

#define LOAD512(row, lo, hi) MOVQ (144+24*row)(DI), AX; VMOVUPS (AX)(DX*4), lo; VMOVUPS 64(AX)(DX*4), hi
#define STORE512(row, lo, hi) MOVQ (144+24*row)(DI), AX; VMOVUPS lo, (AX)(DX*4); VMOVUPS hi, 64(AX)(DX*4)
#define ROW512(a, x, lo, hi) VBROADCASTSS (a)(AX*4), x; VFMADD231PS Z12, x, lo; VFMADD231PS Z13, x, hi

// func multiplyTileAVX512(t *tile, b []float32, depth, step int)
TEXT ·multiplyTileAVX512(SB), NOSPLIT, $0-48
	MOVQ t+0(FP), DI
	MOVQ b_base+8(FP), SI
	MOVQ step+40(FP), BX
	MOVQ depth+32(FP), R14
	SHLQ $6, R14           // the bytes of a panel
	MOVQ 0(DI), R8
	MOVQ 24(DI), R9
	MOVQ 48(DI), R10
	MOVQ 72(DI), R11
	MOVQ 96(DI), R12
	MOVQ 120(DI), R13
	XORQ DX, DX

panels:
	LOAD512(0, Z0, Z1)
	LOAD512(1, Z2, Z3)
	LOAD512(2, Z4, Z5)
	LOAD512(3, Z6, Z7)
	LOAD512(4, Z8, Z9)
	LOAD512(5, Z10, Z11)
	MOVQ depth+32(FP), CX
	XORQ AX, AX
	PCALIGN $32

term:
	VMOVUPS (SI), Z12
	VMOVUPS (SI)(R14*1), Z13
	ROW512(R8, Z14, Z0, Z1)
	ROW512(R9, Z15, Z2, Z3)
	ROW512(R10, Z14, Z4, Z5)
	ROW512(R11, Z15, Z6, Z7)
	ROW512(R12, Z14, Z8, Z9)
	ROW512(R13, Z15, Z10, Z11)
	ADDQ $64, SI
	ADDQ BX, AX
	DECQ CX
	JNZ  term

	STORE512(0, Z0, Z1)
	STORE512(1, Z2, Z3)
	STORE512(2, Z4, Z5)
	STORE512(3, Z6, Z7)
	STORE512(4, Z8, Z9)
	STORE512(5, Z10, Z11)
	ADDQ R14, SI
	ADDQ $32, DX
	CMPQ DX, 152(DI)
	JLT  panels
	VZEROUPPER
	RET

// EACH and STORED bracket the work on eight values at AX. They store Y0 in the slice that is the
// first argument.
#define EACH XORQ AX, AX; ANDQ $-8, CX; JZ done; next:
#define STORED VMOVUPS Y0, (DI)(AX*4); ADDQ $8, AX; CMPQ AX, CX; JLT next; done: VZEROUPPER

// func tanhAVX2(values []float32, terms *[8]float32)
TEXT ·tanhAVX2(SB), NOSPLIT, $0-32
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	MOVQ         terms+24(FP), SI
	VBROADCASTSS 0(SI), Y4
	VBROADCASTSS 4(SI), Y5
	VBROADCASTSS 8(SI), Y6
	VBROADCASTSS 12(SI), Y7
	VBROADCASTSS 16(SI), Y8
	VBROADCASTSS 20(SI), Y9
	VBROADCASTSS 24(SI), Y10
	VBROADCASTSS 28(SI), Y11
	EACH
	VMINPS  (DI)(AX*4), Y4, Y0
	VMAXPS  Y0, Y5, Y0
	VMULPS  Y0, Y0, Y1
	VADDPS  Y6, Y1, Y2
	VMULPS  Y1, Y2, Y2
	VADDPS  Y7, Y2, Y2
	VMULPS  Y1, Y2, Y2
	VADDPS  Y8, Y2, Y2
	VMULPS  Y0, Y2, Y2
	VMULPS  Y9, Y1, Y3
	VADDPS  Y10, Y3, Y3
	VMULPS  Y1, Y3, Y3
	VADDPS  Y11, Y3, Y3
	VMULPS  Y1, Y3, Y3
	VADDPS  Y8, Y3, Y3
	VDIVPS  Y3, Y2, Y0
	STORED
	RET

// func addScaledAVX2(dst, src []float32, scale float32)
TEXT ·addScaledAVX2(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	VBROADCASTSS scale+48(FP), Y1
	EACH
	VMULPS       (SI)(AX*4), Y1, Y0
	VADDPS       (DI)(AX*4), Y0, Y0
	STORED
	RET

// func addBytesAVX2(dst []float32, src []byte, scale float32)
TEXT ·addBytesAVX2(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	VBROADCASTSS scale+48(FP), Y1
	EACH
	VPMOVSXBD    (SI)(AX*1), Y0
	VCVTDQ2PS    Y0, Y0
	VMULPS       Y0, Y1, Y0
	VADDPS       (DI)(AX*4), Y0, Y0
	STORED
	RET

// func rectifyAVX2(values []float32)
TEXT ·rectifyAVX2(SB), NOSPLIT, $0-24
	MOVQ    values_base+0(FP), DI
	MOVQ    values_len+8(FP), CX
	VXORPS  Y1, Y1, Y1
	EACH
	VMOVUPS (DI)(AX*4), Y0
	VMAXPS  Y1, Y0, Y0
	STORED
	RET

// func addProductsAVX2(dst, a, b []float32)
TEXT ·addProductsAVX2(SB), NOSPLIT, $0-72
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), CX
	MOVQ    a_base+24(FP), SI
	MOVQ    b_base+48(FP), DX
	EACH
	VMOVUPS (SI)(AX*4), Y0
	VMULPS  (DX)(AX*4), Y0, Y0
	VADDPS  (DI)(AX*4), Y0, Y0
	STORED
	RET

// func halfPlusHalfAVX2(values []float32, half float32)
TEXT ·halfPlusHalfAVX2(SB), NOSPLIT, $0-28
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSS half+24(FP), Y1
	EACH
	VMULPS       (DI)(AX*4), Y1, Y0
	VADDPS       Y0, Y1, Y0
	STORED
	RET

// func quantiseAVX2(dst []byte, values []float32, scale, offset float32)
TEXT ·quantiseAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VBROADCASTSS scale+48(FP), Y2
	VBROADCASTSS offset+52(FP), Y3
	EACH
	VMULPS       (SI)(AX*4), Y2, Y0
	VADDPS       Y3, Y0, Y0
	VCVTTPS2DQ   Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKSSDW    X1, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVQ        X0, (DI)(AX*1)
	ADDQ         $8, AX
	CMPQ         AX, CX
	JLT          next

done:
	VZEROUPPER
	RET

// func dotAVX2(sums *[4]float32, a, b []float32)
TEXT ·dotAVX2(SB), NOSPLIT, $0-56
	MOVQ         sums+0(FP), DX
	MOVQ         a_base+8(FP), DI
	MOVQ         a_len+16(FP), CX
	MOVQ         b_base+32(FP), SI
	VXORPS       X2, X2, X2
	EACH
	VMOVUPS      (DI)(AX*4), Y0
	VMULPS       (SI)(AX*4), Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X0, X2, X2
	VADDPS       X1, X2, X2
	ADDQ         $8, AX
	CMPQ         AX, CX
	JLT          next

done:
	VMOVUPS X2, (DX)
	VZEROUPPER
	RET

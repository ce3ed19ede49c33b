package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
)

func init() {
	register("Hashes",
		computed("hash", "value, ...", 1, Any, bindHash(intType), engineHash).takingNull().alsoOnHive(),
		computed("xxhash64", "value, ...", 1, Any, bindHash(longType), invokePrepared(prepareXXHash)).takingNull(),
		computed("md5", "text or binary", 1, 1, bindDigest(stringType), digestKernel(md5.New)).alsoOnHive(),
		computed("sha1", "text or binary", 1, 1, bindDigest(stringType), digestKernel(sha1.New), "sha").alsoOnHive(),
		computed("sha2", "text or binary, bits", 2, 2, bindDigest(stringType), invoke(sha2Digest)).alsoOnHive(),
		computed("crc32", "text or binary", 1, 1, bindDigest(longType), invoke(checksum)).alsoOnHive(),
	)
}

func bindHash(result batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		unhashable := func(t batch.Type) bool { return t.Kind == batch.Map && s.Target.IsSpark() }
		for i, arg := range args {
			if typeHas(arg.Type(), unhashable) {
				return nil, result, fmt.Errorf("argument %d is %s, and Spark hashes no maps", i+1, arg.Type())
			}
		}
		return args, result, nil
	}
}

func engineHash(env expr.Env, _ expr.Call, out *batch.Vector) expr.Kernel {
	hasher := env.Target.Bucketer(1, env.Mem)
	return func(args *batch.Batch) (*batch.Vector, error) {
		words := out.SetWords(args.Len)
		for i, h := range hasher.Hashes(args) {
			words[i] = int64(int32(h))
		}
		return out, nil
	}
}

func prepareXXHash(expr.Env, expr.Call) func(*invocation) error {
	var hasher target.XXHasher
	return func(c *invocation) error { return c.putWord(hasher.Row(c.Args, c.I)) }
}

// bindDigest takes a string as its bytes.
func bindDigest(result batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		t := args[0].Type()
		if t.Kind == batch.Null {
			t = binaryType
		}
		if !t.Text() {
			return nil, result, fmt.Errorf("it takes a string or binary, not %s; cast the argument to string", t)
		}
		if len(args) == 2 && !s.Target.IsSpark() {
			if _, err := constantArgument(s, args, 1, intType); err != nil {
				return nil, result, err
			}
		}
		return takes(result, t, intType)(s, args)
	}
}

func digestKernel(newHash func() hash.Hash) kernelMaker {
	return invokePrepared(func(expr.Env, expr.Call) func(*invocation) error {
		h := newHash()
		return func(c *invocation) error { return c.putDigest(h) }
	})
}

func (c *invocation) putDigest(h hash.Hash) error {
	h.Reset()
	h.Write(c.Bytes(0))
	return c.putBuilt(hex.AppendEncode(c.buf, h.Sum(nil)))
}

var sha2Hashes = map[int64]func() hash.Hash{0: sha256.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}

func sha2Digest(c *invocation) error {
	if c.onHive() && c.Int(1) == 1 {
		return c.putDigest(sha1.New())
	}
	if newHash := sha2Hashes[c.Int(1)]; newHash != nil {
		return c.putDigest(newHash())
	}
	return c.putNull()
}

func checksum(c *invocation) error { return c.putWord(int64(crc32.ChecksumIEEE(c.Bytes(0)))) }

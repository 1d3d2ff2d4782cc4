# Needs large downloads.
virtual_environment paddlepaddle==3.3.1 setuptools
cat >enlarge.py <<'END'
import paddle

model = paddle.nn.Sequential(paddle.nn.Conv2D(3, 3, 1), paddle.nn.Upsample(scale_factor=2.0))
paddle.jit.save(model, "model", [paddle.static.InputSpec([None, 3, None, None])])
config = paddle.inference.Config("model.json", "model.pdiparams")
config.enable_mkldnn()
image = paddle.ones([1, 3, 4, 4])
assert paddle.allclose(paddle.inference.create_predictor(config).run([image])[0], model(image), atol=1e-5)
END
fails 'python enlarge.py' ConvertPirAttribute2RuntimeAttribute
doctor check --log $log

<?xml version="1.0"?>
<!-- The Wilson gauge action at beta = 6 by heat bath. On 16^4 the plaquette is 0.5937.
       latjit purgaug -i wilson_heat_bath.ini.xml -o bath.out.xml && latjit plot bath.out.xml
     Without a GPU, choose a smaller nrow. -->
<purgaug>
  <Cfg><cfg_type>UNIT</cfg_type></Cfg>
  <MCControl>
    <RNG>
      <Seed><elem>11</elem><elem>0</elem><elem>0</elem><elem>0</elem></Seed>
      <Generator>PHILOX</Generator>
    </RNG>
    <StartUpdateNum>0</StartUpdateNum>
    <NWarmUpUpdates>100</NWarmUpUpdates>
    <NProductionUpdates>400</NProductionUpdates>
    <NUpdatesThisRun>400</NUpdatesThisRun>
    <SaveInterval>200</SaveInterval>
    <SavePrefix>wilson_heat_bath</SavePrefix>
    <SaveVolfmt>SINGLEFILE</SaveVolfmt>
  </MCControl>
  <HBItr>
    <nrow>16 16 16 16</nrow>
    <GaugeAction>
      <Name>WILSON_GAUGEACT</Name>
      <beta>6.0</beta>
      <GaugeBC><Name>PERIODIC_GAUGEBC</Name></GaugeBC>
    </GaugeAction>
    <HBParams><nOver>3</nOver><NmaxHB>16</NmaxHB></HBParams>
  </HBItr>
</purgaug>
